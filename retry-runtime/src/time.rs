//! Saturating time arithmetic, and the one timer of a call.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, Sleep, sleep_until};

/// Thirty years. Longer durations are shortened to this, which every platform's clock can add.
pub(crate) const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

/// The resolution of tokio's timers.
pub(crate) const TICK: Duration = Duration::from_millis(1);

/// `duration`, raised to `least` and shortened to [`FOREVER`].
#[inline]
pub(crate) const fn bounded(duration: Duration, least: Duration) -> Duration {
    if duration.as_secs() >= FOREVER.as_secs() {
        FOREVER
    } else if duration.as_nanos() < least.as_nanos() {
        least
    } else {
        duration
    }
}

/// The instant `duration` after `now`, which must be a reading of the clock.
#[inline]
pub(crate) fn later(now: Instant, duration: Duration) -> Instant {
    now + bounded(duration, Duration::ZERO)
}

/// The smaller of two limits, where `None` is no limit.
#[inline]
pub(crate) fn tighter<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        (a, None) => a,
        (None, b) => b,
    }
}

pin_project! {
    /// A timer that costs nothing until it is first polled.
    pub(crate) struct Timer {
        #[pin]
        sleep: Option<Sleep>,
    }
}

impl Timer {
    #[inline]
    pub const fn unset() -> Self {
        Self { sleep: None }
    }

    /// Ready once `at` has come.
    pub fn poll_until(self: Pin<&mut Self>, at: Instant, cx: &mut Context<'_>) -> Poll<()> {
        let mut slot = self.project().sleep;
        if slot.as_ref().as_pin_ref().is_none_or(|sleep| sleep.deadline() != at) {
            // tokio panics when rounding up to a tick overflows. Such a time never comes.
            if at.checked_add(TICK).is_none() {
                return Poll::Pending;
            }
            slot.set(Some(sleep_until(at)));
        }
        // A body that uses up the task's cooperative budget would otherwise starve its own limit.
        slot.as_pin_mut()
            .map_or(Poll::Pending, |sleep| Pin::new(&mut unconstrained(sleep)).poll(cx))
    }
}
