//! The numbers and durations of a retry loop, and their defaults.

#[cfg(feature = "serde")]
mod config;

use std::time::Duration;

use crate::time::Span;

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
    base: Span,
    cap: Span,
    pub(crate) timeout: Span,
    pub(crate) attempt_timeout: Span,
    pub(crate) min_attempt: Span,
    max_retry_after: Span,
    pub(crate) hedge: Span,
    pub(crate) reset_after: Span,
    pub(crate) retry_for: Span,
}

macro_rules! duration_setters {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub const fn $name(mut self, duration: Duration) -> Self {
            self.$name = Span::of(duration);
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
            base: Span::NONE,
            cap: Span::NONE,
            timeout: Span::NONE,
            attempt_timeout: Span::NONE,
            min_attempt: Span::NONE,
            max_retry_after: Span::NONE,
            hedge: Span::NONE,
            reset_after: Span::NONE,
            retry_for: Span::NONE,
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
