//! Time whose arithmetic saturates, and the timer of a call.

use std::fmt;
use std::ops::Add;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use pin_project_lite::pin_project;
use tokio::task::coop::{has_budget_remaining, unconstrained};
use tokio::time::{Sleep, sleep_until};

/// Thirty years. Longer durations are shortened to this, which every platform's clock can add.
const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

/// The resolution of tokio's timers.
pub(crate) const TICK: Duration = Duration::from_millis(1);

/// `duration`, raised to `least` and shortened to 30 years.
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

/// A length of time in nanoseconds, or none. As a limit, none is longer than any.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span(u64);

impl Span {
    pub const ZERO: Self = Self(0);
    pub const NONE: Self = Self(u64::MAX);

    #[inline]
    pub const fn of(duration: Duration) -> Self {
        Self(bounded(duration, Duration::ZERO).as_nanos() as u64)
    }

    #[inline]
    pub fn is_set(self) -> bool {
        self != Self::NONE
    }

    #[inline]
    pub fn get(self) -> Option<Duration> {
        self.is_set().then(|| Duration::from_nanos(self.0))
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A moment on tokio's clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Time {
    At(Instant),
    /// The end of something that has no limit.
    Never,
}

impl Time {
    #[inline]
    pub fn now() -> Self {
        Self::At(tokio::time::Instant::now().into_std())
    }

    /// A timer rounds up to a tick, and would panic at the last instant that the platform has.
    #[inline]
    pub fn at(instant: Instant) -> Self {
        Self::At(if instant.checked_add(TICK).is_some() { instant } else { instant - TICK })
    }

    #[inline]
    pub fn if_ever(self) -> Option<Self> {
        matches!(self, Self::At(_)).then_some(self)
    }

    /// Zero if `earlier` is not, and at most 292 years, whose nanoseconds fit an `i64`.
    pub fn since(self, earlier: Self) -> Duration {
        let between = match (self, earlier) {
            (Self::At(later), Self::At(earlier)) => later.saturating_duration_since(earlier),
            (Self::Never, Self::At(_)) => Duration::MAX,
            (_, Self::Never) => Duration::ZERO,
        };
        between.min(Duration::from_nanos(i64::MAX.unsigned_abs()))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        let Self::At(at) = self else { return self };
        at.checked_add(bounded(duration, Duration::ZERO)).map_or(Self::Never, Self::At)
    }
}

impl Add<Span> for Time {
    type Output = Self;

    #[inline]
    fn add(self, span: Span) -> Self {
        span.get().map_or(Self::Never, |duration| self + duration)
    }
}

pin_project! {
    /// A timer that costs nothing until it is first polled.
    pub struct Timer {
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
    #[inline]
    pub(crate) fn poll_until(self: Pin<&mut Self>, at: Time, cx: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        match at {
            Time::At(at)
                if this
                    .sleep
                    .as_ref()
                    .as_pin_ref()
                    .is_some_and(|sleep| sleep.deadline() == at.into()) => {}
            Time::At(at) => this.sleep.set(Some(sleep_until(at.into()))),
            Time::Never => this.sleep.set(None),
        }
        match this.sleep.as_pin_mut() {
            Some(sleep) if has_budget_remaining() => sleep.poll(cx),
            // A body that uses up the task's cooperative budget must not starve its own limit.
            Some(sleep) => Pin::new(&mut unconstrained(sleep)).poll(cx),
            None => Poll::Pending,
        }
    }
}
