//! A clock that never runs backwards.
//!
//! Paused runtimes disagree about the time, and a `static` budget or breaker hears from all of
//! them. A step back must not stop its time, and stepping to and fro must not speed it up.

use std::thread::{self, ThreadId};
use std::time::Duration;

use crate::time::Time;

pub(super) struct SteadyClock {
    elapsed: Duration,
    seen: Option<Seen>,
}

struct Seen {
    latest: Time,
    last: Time,
    /// A paused runtime has one thread, so two readings on one thread come from one clock.
    last_on: ThreadId,
}

impl SteadyClock {
    pub const fn new() -> Self {
        Self { elapsed: Duration::ZERO, seen: None }
    }

    /// The time that has passed since the first reading.
    pub fn read(&mut self, now: Time) -> Duration {
        let thread = thread::current().id();
        let (since, latest) = match &self.seen {
            Some(seen) if now < seen.latest && seen.last_on == thread => (seen.last, seen.latest),
            Some(seen) => (seen.latest, seen.latest.max(now)),
            None => (now, now),
        };
        self.elapsed = self.elapsed.saturating_add(now.since(since));
        self.seen = Some(Seen { latest, last: now, last_on: thread });
        self.elapsed
    }
}
