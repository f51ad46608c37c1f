//! The numbers and durations of a retry loop, and their defaults.

#[cfg(feature = "serde")]
mod config;

use std::fmt;
use std::time::Duration;

use crate::time::bounded;

/// Four attempts outlast most blips, and a failure still comes within a second.
const DEFAULT_MAX: u32 = 3;
/// About one round trip between regions: long enough for something to have changed.
const DEFAULT_BASE: Duration = Duration::from_millis(100);
const DEFAULT_FACTOR: f64 = 2.0;
/// A long loop still notices a recovery within half a minute.
const DEFAULT_CAP: Duration = Duration::from_secs(30);
/// Covers rate limits by the minute, and not those by the hour or day.
const DEFAULT_MAX_RETRY_AFTER: Duration = Duration::from_secs(120);

/// How a wait is drawn below its ceiling `c`, so that clients do not retry in unison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Jitter {
    /// Anywhere from zero to `c`. It spreads clients most, so it is the default.
    #[default]
    Full,
    /// Anywhere from half of `c` to `c`.
    Equal,
    /// Anywhere from `base` to three times the previous wait, and at most `cap`.
    Decorrelated,
    /// Exactly `c`.
    None,
}

/// The numbers and durations of `#[retry]` as a value, for `policy = expr`.
///
/// Each setter is the attribute's option of the same name, and options beside `policy` win. No
/// value panics: a `factor` below 1 counts as 1, `base` is held to `cap`, and more than 30 years
/// counts as 30 years. With the `serde` feature it loads from configuration, where contradictions
/// are errors.
///
/// ```
/// use retry_runtime::{Policy, retry};
/// use std::{io, time::Duration};
///
/// const PATIENT: Policy = Policy::new().max(8).timeout(Duration::from_secs(60));
///
/// #[retry(policy = PATIENT, idempotent)]
/// async fn ping() -> io::Result<()> {
///     Ok(())
/// }
/// # #[tokio::main(flavor = "current_thread")] async fn main() { ping().await.unwrap() }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Policy {
    pub(crate) max: u32,
    pub(crate) unlimited: bool,
    pub(crate) jitter: Jitter,
    pub(crate) factor: f64,
    base: Setting,
    cap: Setting,
    pub(crate) timeout: Setting,
    pub(crate) attempt_timeout: Setting,
    pub(crate) min_attempt: Setting,
    max_retry_after: Setting,
    pub(crate) hedge: Setting,
    pub(crate) reset_after: Setting,
    pub(crate) retry_for: Setting,
}

macro_rules! duration_setters {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub const fn $name(mut self, duration: Duration) -> Self {
            self.$name = Setting(bounded(duration, Duration::ZERO).as_nanos() as u64);
            self
        }
    )*};
}

impl Policy {
    /// The attribute's defaults.
    #[inline]
    pub const fn new() -> Self {
        Self {
            max: DEFAULT_MAX,
            unlimited: false,
            jitter: Jitter::Full,
            factor: DEFAULT_FACTOR,
            base: Setting::UNSET,
            cap: Setting::UNSET,
            timeout: Setting::UNSET,
            attempt_timeout: Setting::UNSET,
            min_attempt: Setting::UNSET,
            max_retry_after: Setting::UNSET,
            hedge: Setting::UNSET,
            reset_after: Setting::UNSET,
            retry_for: Setting::UNSET,
        }
    }

    /// Retries after the first attempt: 4 is five attempts, 0 is one. The default is 3.
    #[inline]
    pub const fn max(mut self, retries: u32) -> Self {
        self.max = retries;
        self.unlimited = false;
        self
    }

    /// `max = unlimited`. It implies `retry_nested` and, unless one is named, no budget.
    #[inline]
    pub const fn unlimited(mut self) -> Self {
        self.max = u32::MAX;
        self.unlimited = true;
        self
    }

    /// How much the ceiling grows with each retry. The default is 2.
    #[inline]
    pub const fn factor(mut self, factor: f64) -> Self {
        self.factor = factor.max(1.0);
        self
    }

    /// How each wait is drawn. The default is [`Jitter::Full`].
    #[inline]
    pub const fn jitter(mut self, jitter: Jitter) -> Self {
        self.jitter = jitter;
        self
    }

    duration_setters! {
        /// The ceiling of the first wait. The default is 100 ms.
        base;
        /// The highest ceiling. The default is 30 s, or `base` if that is longer.
        cap;
        /// A limit on the whole call, which drops the attempt in flight.
        timeout;
        /// A limit on each attempt.
        attempt_timeout;
        /// No attempt starts with less time left than this. Unset, a retry needs 10 ms.
        min_attempt;
        /// A longer server hint ends the call at once. The default is 2 minutes.
        max_retry_after;
        /// Starts another attempt when none has answered for this long. Hedging changes what the
        /// body may borrow, so this applies only to a function that also says `hedge`.
        hedge;
        /// An attempt that ran this long starts the count and the backoff afresh.
        reset_after;
        /// No attempt starts later than this after the call began, and none is cut.
        retry_for;
    }

    /// `base` and `cap`. Whichever was left to its default gives way to the other.
    pub(crate) fn backoff_range(&self) -> (Duration, Duration) {
        let base = self.base.get().unwrap_or(DEFAULT_BASE);
        let cap = self.cap.get().unwrap_or(DEFAULT_CAP.max(base));
        (base.min(cap), cap)
    }

    pub(crate) fn longest_hint(&self) -> Duration {
        self.max_retry_after.get().unwrap_or(DEFAULT_MAX_RETRY_AFTER)
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::new()
    }
}

/// An optional duration in half the space, because every call's future holds nine of them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Setting(u64);

impl Setting {
    pub const UNSET: Self = Self(u64::MAX);

    #[inline]
    pub fn is_set(self) -> bool {
        self != Self::UNSET
    }

    #[inline]
    pub fn get(self) -> Option<Duration> {
        self.is_set().then(|| Duration::from_nanos(self.0))
    }
}

impl fmt::Debug for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
