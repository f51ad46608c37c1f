//! Why a call stopped.

use std::fmt;

/// Why a call was not retried again. It is the `reason` in logs and the `outcome` in metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// The error was permanent.
    Permanent,
    /// All `max` retries were used.
    OutOfAttempts,
    /// The deadline, `timeout` or `retry_for` passed, or left no room for the wait and an attempt.
    NoTime,
    /// The server asked for a longer wait than `max_retry_after`.
    HintTooLong,
    /// The retry budget was spent.
    Budget,
    /// The breaker was open.
    Breaker,
    /// A lower layer had already retried, or said "do not retry".
    InnerGaveUp,
    /// The attempt generated an idempotency key, so a repeat would send a different one.
    KeyGenerated,
    /// No type listed in `causes(..)` was in the error's chain.
    NoCauseMatched,
}

impl StopReason {
    /// The name used in logs and metrics, such as `out_of_attempts`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Permanent => "permanent",
            Self::OutOfAttempts => "out_of_attempts",
            Self::NoTime => "no_time",
            Self::HintTooLong => "hint_too_long",
            Self::Budget => "budget",
            Self::Breaker => "breaker",
            Self::InnerGaveUp => "inner_gave_up",
            Self::KeyGenerated => "key_generated",
            Self::NoCauseMatched => "no_cause_matched",
        }
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Permanent => "the error is permanent",
            Self::OutOfAttempts => "out of attempts",
            Self::NoTime => "no time left",
            Self::HintTooLong => "the server asked for too long a wait",
            Self::Budget => "the retry budget is spent",
            Self::Breaker => "the breaker is open",
            Self::InnerGaveUp => "an inner call gave up",
            Self::KeyGenerated => "the attempt generated an idempotency key",
            Self::NoCauseMatched => "no listed cause matched",
        })
    }
}
