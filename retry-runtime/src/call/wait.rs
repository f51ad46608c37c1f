//! The wait before a retry.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use crate::context::inherited_deadline;
use crate::time::{TICK, Time, Timer};

/// How late a healthy timer fires: it rounds up to a tick, and so does the thread's sleep.
pub(super) const TIMER_LATENESS: Duration = TICK.saturating_mul(2);

/// One in this many zero waits lasts a tick. A task that only yields keeps a paused clock still,
/// so its deadline would never come.
const ZERO_WAITS_PER_TICK: u32 = 256;

pub(super) struct PendingWait {
    /// `None` for a zero wait.
    until: Option<Time>,
    yielded: bool,
    overslept: bool,
}

impl PendingWait {
    pub fn new(now: Time, wait: Duration, attempts: u32) -> Self {
        let least =
            if attempts.is_multiple_of(ZERO_WAITS_PER_TICK) { TICK } else { Duration::ZERO };
        let wait = wait.max(least);
        Self { until: (!wait.is_zero()).then(|| now + wait), yielded: false, overslept: false }
    }

    /// Always yields at least once, so that a loop of quick failures cannot hold the thread.
    pub fn poll(&mut self, mut timer: Pin<&mut Timer>, cx: &mut Context<'_>) -> Poll<()> {
        let yielded = std::mem::replace(&mut self.yielded, true);
        if let Some(until) = self.until {
            ready!(timer.as_mut().poll_until(until, cx));
        }
        if !yielded {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        // After a stall the inherited deadline may have passed. Whoever set it is about to cut
        // this call, and gets the time to do so before another request is sent.
        if !self.overslept && inherited_deadline().if_ever().is_some_and(|end| end <= Time::now()) {
            self.overslept = true;
            self.until = Some(Time::now() + TIMER_LATENESS);
            return self.poll(timer, cx);
        }
        Poll::Ready(())
    }

    pub fn block(self) {
        match self.until {
            Some(until) => std::thread::sleep(until.since(Time::now())),
            None => std::thread::yield_now(),
        }
    }
}
