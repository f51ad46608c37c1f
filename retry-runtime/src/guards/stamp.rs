//! Time as an integer, from which a window finds its bucket.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::Instant;

use crate::time::{TICK, Time};

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

thread_local! {
    /// The latest stamp that was worked out for a success, and the times for which it may stand.
    static LATEST: Cell<Option<(Stamp, Instant, Instant)>> = const { Cell::new(None) };
}

/// Nanoseconds since [`ORIGIN`]. A paused clock can be behind it.
#[derive(Clone, Copy)]
pub(crate) struct Stamp(i64);

impl Stamp {
    pub fn of(time: Time) -> Self {
        let origin = Time::At(*ORIGIN);
        Self(time.since(origin).as_nanos() as i64 - origin.since(time).as_nanos() as i64)
    }

    /// Less than a tick before `time`. Subtracting instants costs more than the rest of counting a
    /// success, so a busy thread does it once in a tick.
    #[inline]
    pub fn near(time: Time) -> Self {
        match (time, LATEST.get()) {
            (Time::At(at), Some((stamp, from, until))) if from <= at && at < until => stamp,
            _ => Self::renew(time),
        }
    }

    #[cold]
    fn renew(time: Time) -> Self {
        let stamp = Self::of(time);
        if let (Time::At(from), Time::At(until)) = (time, time + TICK) {
            LATEST.set(Some((stamp, from, until)));
        }
        stamp
    }

    /// Negative if `earlier` is not.
    #[inline]
    pub fn nanos_since(self, earlier: Self) -> i64 {
        self.0.wrapping_sub(earlier.0)
    }
}
