//! Events for `tracing`.
//!
//! Everything is logged at `DEBUG`. The first event of each kind for a function, and then one a
//! minute, is raised to a level that is on by default. So an outage shows at once and floods
//! nothing.

use std::fmt::Display;
use std::sync::Mutex;
use std::time::Duration;

use tracing::Level;

use super::{Moment, state_label};
use crate::guards::lock;
use crate::site::Site;
use crate::text::quote;
use crate::time::Time;
use crate::{BreakerState, StopReason};

const CALL_EVENT_INTERVAL: Duration = Duration::from_secs(60);

/// Shorter than the default cool-off, so that only a breaker that flaps is held back.
const BREAKER_EVENT_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Throttle(Mutex<Vec<Raised>>);

struct Raised {
    kind: &'static str,
    at: Time,
    suppressed: u64,
}

impl Throttle {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// If this event is to be raised, how many of its kind were not since the last that was.
    fn raise(&self, kind: &'static str, interval: Duration) -> Option<u64> {
        let now = Time::now();
        let mut raised = lock(&self.0);
        let Some(last) = raised.iter_mut().find(|raised| raised.kind == kind) else {
            raised.push(Raised { kind, at: now, suppressed: 0 });
            return Some(0);
        };
        if now.max(last.at).since(now.min(last.at)) < interval {
            last.suppressed += 1;
            return None;
        }
        last.at = now;
        Some(std::mem::take(&mut last.suppressed))
    }
}

fn raise(site: &Site, kind: &'static str) -> Option<u64> {
    site.report.throttle.raise(kind, CALL_EVENT_INTERVAL)
}

/// An event at `$level` if `$raised` is `Some`, and otherwise at `DEBUG`.
macro_rules! emit {
    ($level:ident if $raised:expr, $($fields:tt)*) => {
        match $raised {
            Some::<u64>(suppressed) => {
                let suppressed = Some(suppressed).filter(|&count| count > 0);
                tracing::event!(target: "retry_runtime", Level::$level, suppressed, $($fields)*)
            }
            None => tracing::event!(target: "retry_runtime", Level::DEBUG, $($fields)*),
        }
    };
}

/// [`emit!`] with the fields that every event of a call has.
macro_rules! emit_for_call {
    ($level:ident if $raised:expr, $site:ident, $moment:ident, $($fields:tt)*) => {
        emit!(
            $level if $raised,
            function = $site.name(),
            attempt = $moment.attempt,
            time_left_ms = $moment.time_left.map(millis),
            $($fields)*
        )
    };
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

pub(super) fn retrying(site: &'static Site, moment: &Moment, error: Option<&dyn Display>) {
    emit_for_call!(
        INFO if raise(site, "retry"), site, moment,
        wait_ms = millis(moment.wait), error = error.map(quote), "retrying"
    );
}

pub(super) fn polling(site: &'static Site, moment: &Moment) {
    emit_for_call!(DEBUG if None, site, moment, wait_ms = millis(moment.wait), "polling again");
}

pub(super) fn hedging(site: &'static Site, moment: &Moment) {
    emit_for_call!(DEBUG if None, site, moment, "hedging");
}

pub(super) fn hedge_refused(site: &'static Site, moment: &Moment, reason: StopReason) {
    emit_for_call!(DEBUG if None, site, moment, reason = reason.as_str(), "not hedging: {reason}");
}

pub(super) fn unfinished(site: &'static Site, moment: &Moment, reason: StopReason) {
    emit_for_call!(
        INFO if raise(site, "unfinished"), site, moment,
        reason = reason.as_str(), repair = repair(reason), "stopped polling: {reason}"
    );
}

pub(super) fn gave_up(
    site: &'static Site,
    moment: &Moment,
    reason: StopReason,
    error: Option<&dyn Display>,
) {
    // A permanent error is an answer, and the caller's to report.
    let raised = (reason != StopReason::Permanent).then(|| raise(site, reason.as_str())).flatten();
    emit_for_call!(
        WARN if raised, site, moment,
        reason = reason.as_str(), error = error.map(quote), repair = repair(reason),
        "giving up: {reason}"
    );
}

/// What to change, for the reasons that surprise people.
fn repair(reason: StopReason) -> Option<&'static str> {
    Some(match reason {
        StopReason::Budget => {
            "too many calls are failing for retries to help; for a batch or a crawler, set \
             `budget = Budget::new().reserve(n)` or `budget = false`"
        }
        StopReason::InnerGaveUp => {
            "only one layer retries; wrap an inner call whose failure is handled in \
             `optional(..)`, or add `retry_nested` to a supervisor loop"
        }
        StopReason::KeyGenerated => {
            "a repeat would send a new key; make the key outside this function, and pass it down \
             to `idempotency_key`"
        }
        StopReason::NoCauseMatched => {
            "if this error is worth retrying, add its type to `causes(..)`"
        }
        StopReason::HintTooLong => "to wait that long, raise `max_retry_after`",
        _ => return None,
    })
}

pub(super) fn unshared(site: &'static Site, option: &'static str) {
    emit!(
        WARN if raise(site, "unshared"),
        function = site.name(), repair = "keep the `Arc` in a field or a map, and pass a clone",
        "nothing else owns this call's {option}, so the function uses the first such one for all calls"
    );
}

pub(super) fn ignored_hedge(site: &'static Site) {
    emit!(
        WARN if raise(site, "ignored_hedge"),
        function = site.name(), repair = "add `hedge` beside `policy` in the attribute",
        "the policy sets `hedge`, but this function does not hedge"
    );
}

pub(super) fn breaker_changed(name: &'static str, throttle: &Throttle, to: BreakerState) {
    let state = state_label(to);
    let raised = throttle.raise(state, BREAKER_EVENT_INTERVAL);
    match to {
        BreakerState::Open => emit!(WARN if raised, breaker = name, state, "breaker opened"),
        BreakerState::HalfOpen => {
            emit!(INFO if raised, breaker = name, state, "breaker is probing")
        }
        BreakerState::Closed => emit!(INFO if raised, breaker = name, state, "breaker closed"),
    }
}
