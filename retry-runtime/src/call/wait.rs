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

/// Waits out a call's backoffs, one at a time.
#[derive(Default)]
pub(super) struct Waiter {
    pending: Option<Pending>,
    timer: Option<Pin<Box<Timer>>>,
}

struct Pending {
    /// `None` for a zero wait.
    until: Option<Time>,
    yielded: bool,
    overslept: bool,
}

impl Waiter {
    pub fn start(&mut self, now: Time, wait: Duration, attempts: u32) {
        let least =
            if attempts.is_multiple_of(ZERO_WAITS_PER_TICK) { TICK } else { Duration::ZERO };
        let wait = wait.max(least);
        let until = (!wait.is_zero()).then(|| now + wait);
        self.pending = Some(Pending { until, yielded: false, overslept: false });
    }

    pub fn is_waiting(&self) -> bool {
        self.pending.is_some()
    }

    /// Always yields at least once, so that a loop of quick failures cannot hold the thread.
    #[cold]
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while let Some(wait) = &mut self.pending {
            let yielded = std::mem::replace(&mut wait.yielded, true);
            if let Some(until) = wait.until {
                let timer = self.timer.get_or_insert_with(|| Box::pin(Timer::unset()));
                ready!(timer.as_mut().poll_until(until, cx));
            }
            if !yielded {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            // After a stall the inherited deadline may have passed. Whoever set it is about to cut
            // this call, and gets the time to do so before another request is sent.
            let has_passed = |end| end <= Time::now();
            if !wait.overslept && inherited_deadline().if_ever().is_some_and(has_passed) {
                (wait.overslept, wait.until) = (true, Some(Time::now() + TIMER_LATENESS));
            } else {
                self.pending = None;
            }
        }
        Poll::Ready(())
    }

    pub fn block(&mut self) {
        match self.pending.take().and_then(|wait| wait.until) {
            Some(until) => std::thread::sleep(until.since(Time::now())),
            None => std::thread::yield_now(),
        }
    }
}
