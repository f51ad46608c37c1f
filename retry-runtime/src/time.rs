//! Time as integers that saturate, and the one timer of a call.
//!
//! Each operation on an `Instant` is a function call and can panic. So a reading of tokio's clock
//! is converted once, and converted back only to set a timer.

use std::fmt;
use std::ops::Add;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;
use tokio::task::coop::{has_budget_remaining, unconstrained};
use tokio::time::{Instant, Sleep, sleep_until};

/// Thirty years. Longer durations are shortened to this, which every platform's clock can add.
const FOREVER: Duration = Duration::from_secs(30 * 365 * 24 * 60 * 60);

/// The resolution of tokio's timers.
pub(crate) const TICK: Duration = Duration::from_millis(1);

static ORIGIN: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);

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

    #[inline]
    pub const fn nanos(self) -> u64 {
        self.0
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A moment on tokio's clock, in nanoseconds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Time(u64);

impl Time {
    /// The end of something that has no limit.
    pub const NEVER: Self = Self(u64::MAX);
    /// The default, and earlier than any reading of the clock.
    pub const LONG_AGO: Self = Self(0);

    /// Where [`ORIGIN`] lies: decades from zero, because a paused clock can be behind it.
    const AT_ORIGIN: u64 = 1 << 60;

    pub fn now() -> Self {
        Self::of(Instant::now())
    }

    #[inline]
    pub fn of(instant: Instant) -> Self {
        let nanos = |duration: Duration| {
            // About 300 years: beyond any deadline, and still short of `NEVER`.
            duration.as_secs().min(10_000_000_000) * 1_000_000_000
                + u64::from(duration.subsec_nanos())
        };
        let (instant, origin) = (instant.into_std(), *ORIGIN);
        Self(match instant.checked_duration_since(origin) {
            Some(after) => Self::AT_ORIGIN + nanos(after),
            None => Self::AT_ORIGIN.saturating_sub(nanos(origin - instant)),
        })
    }

    /// `None` if the platform's clock does not reach this far.
    #[inline]
    fn instant(self) -> Option<Instant> {
        let distance = Duration::from_nanos(self.0.abs_diff(Self::AT_ORIGIN));
        Some(Instant::from_std(if self.0 >= Self::AT_ORIGIN {
            ORIGIN.checked_add(distance)?
        } else {
            ORIGIN.checked_sub(distance).unwrap_or(*ORIGIN)
        }))
    }

    /// `None` for [`NEVER`](Self::NEVER).
    #[inline]
    pub fn if_ever(self) -> Option<Self> {
        (self != Self::NEVER).then_some(self)
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }

    /// Negative if `earlier` is not.
    #[inline]
    pub fn nanos_since(self, earlier: Self) -> i64 {
        self.0.wrapping_sub(earlier.0) as i64
    }
}

impl Add<Span> for Time {
    type Output = Self;

    #[inline]
    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        self + Span::of(duration)
    }
}

pin_project! {
    /// A timer that costs nothing until it is first polled.
    pub struct Timer {
        set_for: Time,
        #[pin]
        sleep: Option<Sleep>,
    }
}

impl Timer {
    #[inline]
    pub const fn unset() -> Self {
        Self { set_for: Time::NEVER, sleep: None }
    }

    /// Ready once `at` has come.
    #[inline]
    pub(crate) fn poll_until(self: Pin<&mut Self>, at: Time, cx: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        if *this.set_for != at {
            *this.set_for = at;
            match at.if_ever().and_then(Time::instant) {
                Some(instant) => this.sleep.set(Some(sleep_until(instant))),
                None => this.sleep.set(None),
            }
        }
        match this.sleep.as_pin_mut() {
            Some(sleep) if has_budget_remaining() => sleep.poll(cx),
            // A body that uses up the task's cooperative budget must not starve its own limit.
            Some(sleep) => Pin::new(&mut unconstrained(sleep)).poll(cx),
            None => Poll::Pending,
        }
    }
}
