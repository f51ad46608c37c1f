//! The one decision: wait this long, or stop for this reason.
//!
//! It is handed the time and the random draw, and touches no shared state. Retries, hedges and
//! polls, async or blocking, all ask it.

use std::time::Duration;

use crate::{Class, Jitter, Policy, StopReason};

/// Without `min_attempt`, a retry needs this much time: less could only time out.
const DEFAULT_MIN_RETRY: Duration = Duration::from_millis(10);

/// Why another attempt is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setback {
    /// The attempt failed, or was cut.
    Failed(Class),
    /// The attempt failed, and no type listed in `causes(..)` was in the error's chain.
    Unrecognised,
    /// The attempt's value failed the `until` test.
    Unfinished { took: Duration },
    /// No attempt has answered within the `hedge` delay.
    Slow,
}

impl Setback {
    pub fn class(self) -> Class {
        match self {
            Self::Failed(class) => class,
            Self::Unrecognised => Class::Permanent,
            Self::Unfinished { .. } | Self::Slow => Class::Transient,
        }
    }

    pub fn is_poll(self) -> bool {
        matches!(self, Self::Unfinished { .. })
    }
}

/// How far a call has come since it began, or since `reset_after` last applied.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// Retries and hedges so far.
    pub retries: u32,
    /// The last backoff, from which decorrelated jitter grows.
    pub backoff: Option<Duration>,
}

pub(crate) struct Situation {
    pub setback: Setback,
    pub progress: Progress,
    /// Until the earliest deadline, inherited or the call's own.
    pub time_left: Option<Duration>,
    /// Until `retry_for` ends.
    pub retry_time_left: Option<Duration>,
    pub key_generated: bool,
    pub inner_gave_up: bool,
    /// Whether the call runs inside a caller's hedge.
    pub in_hedge: bool,
    pub retry_nested: bool,
    pub breaker_open: bool,
}

/// A wait, in its two parts.
pub(crate) struct Wait {
    pub hint: Duration,
    pub backoff: Duration,
}

/// `draw` is uniform in `0.0..1.0`.
pub(crate) fn decide(policy: &Policy, now: &Situation, draw: f64) -> Result<Wait, StopReason> {
    let class = now.setback.class();
    let hint = match class {
        Class::Permanent if now.setback == Setback::Unrecognised => {
            return Err(StopReason::NoCauseMatched);
        }
        Class::Permanent => return Err(StopReason::Permanent),
        Class::DeadlineExceeded => return Err(StopReason::NoTime),
        Class::RetryAfter(hint) => hint,
        Class::Transient | Class::Exhausted => Duration::ZERO,
    };
    // Hedges start before any mark exists. If each one retried, the two layers would multiply.
    let has_one_attempt = now.in_hedge && !now.retry_nested && !now.setback.is_poll();
    if has_one_attempt || (!policy.unlimited && now.progress.retries >= policy.max) {
        return Err(StopReason::OutOfAttempts);
    }
    if now.key_generated {
        return Err(StopReason::KeyGenerated);
    }
    if (now.inner_gave_up || class == Class::Exhausted) && !now.retry_nested {
        return Err(StopReason::InnerGaveUp);
    }
    if now.breaker_open {
        return Err(StopReason::Breaker);
    }
    if hint > policy.longest_hint() {
        return Err(StopReason::HintTooLong);
    }

    let needed = policy.min_attempt.get().unwrap_or(match now.setback {
        // A last poll that is cut would turn the value in hand into an error.
        Setback::Unfinished { took } => DEFAULT_MIN_RETRY + 2 * took,
        _ => DEFAULT_MIN_RETRY,
    });
    let room = |left: Option<Duration>, margin| {
        left.map_or(Duration::MAX, |left| left.saturating_sub(margin))
    };
    // The second margin keeps a timer that fires a little late from starting an attempt too late.
    let room = room(now.time_left, needed).min(room(now.retry_time_left, DEFAULT_MIN_RETRY));
    if room.is_zero() || hint > room {
        return Err(StopReason::NoTime);
    }
    Ok(Wait { hint, backoff: backoff(policy, now.progress, room - hint, draw) })
}

/// The range shrinks to `room` before the draw. Clamping afterwards would bunch up the clients
/// that share a deadline.
fn backoff(policy: &Policy, progress: Progress, room: Duration, draw: f64) -> Duration {
    let (base, cap) = policy.backoff_range();
    let growth = policy.factor.powf(progress.retries.into());
    let ceiling = scale(base, growth).min(cap).min(room);
    let (low, high) = match policy.jitter {
        Jitter::Full => (Duration::ZERO, ceiling),
        Jitter::Equal => (ceiling / 2, ceiling),
        Jitter::None => (ceiling, ceiling),
        Jitter::Decorrelated => match progress.backoff.unwrap_or(base).max(base) * 3 {
            high if high <= room => (base, high),
            _ => (base.min(room / 2), room),
        },
    };
    (low + scale(high - low, draw)).min(cap)
}

/// Saturates where `Duration::mul_f64` panics.
fn scale(duration: Duration, factor: f64) -> Duration {
    Duration::from_nanos((duration.as_nanos() as f64 * factor) as u64)
}
