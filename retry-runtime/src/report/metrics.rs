//! Counters and gauges for the `metrics` crate. Every label's values are fixed at compile time.

use std::sync::OnceLock;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use metrics::{Key, Level, Metadata, counter, describe_counter, describe_gauge, gauge};

use super::state_label;
use crate::site::Site;
use crate::{BreakerState, StopReason};

const CALLS: &str = "retry_calls_total";
const RETRIES: &str = "retry_retries_total";
const HEDGES: &str = "retry_hedges_total";
const REFUSALS: &str = "retry_refusals_total";
const BREAKERS: &str = "retry_breakers";

/// The key of a function's successes, kept so that counting one allocates nothing. The counter
/// itself is not kept: one made before the recorder is installed would count nothing for ever.
pub(super) struct Keys(OnceLock<Key>);

impl Keys {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }
}

fn describe() {
    describe_counter!(CALLS, "Calls of retried functions, by how they ended.");
    describe_counter!(RETRIES, "Retries scheduled after a failed attempt.");
    describe_counter!(HEDGES, "Attempts started beside a slow one.");
    describe_counter!(REFUSALS, "Attempts that a budget or a breaker refused.");
    describe_gauge!(BREAKERS, "Circuit breakers that are open or half-open.");
}

/// Counts a call once: when it ends, or as cancelled when it is dropped first.
pub(super) struct CallTally(Option<&'static Site>);

impl CallTally {
    #[inline]
    pub fn new(site: &'static Site) -> Self {
        Self(Some(site))
    }

    pub fn succeeded(&mut self) {
        static METADATA: Metadata<'_> = Metadata::new(module_path!(), Level::INFO, None);
        let Some(site) = self.0.take() else { return };
        let key = success_key(site);
        metrics::with_recorder(|recorder| recorder.register_counter(key, &METADATA).increment(1));
    }

    pub fn ended(&mut self, outcome: &'static str) {
        let Some(site) = self.0.take() else { return };
        success_key(site);
        counter!(CALLS, "function" => site.name(), "outcome" => outcome).increment(1);
    }
}

impl Drop for CallTally {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_some() {
            self.ended("cancelled");
        }
    }
}

/// A function's first call also describes the metrics.
fn success_key(site: &'static Site) -> &'static Key {
    site.report.keys.0.get_or_init(|| {
        describe();
        Key::from_parts(CALLS, &[("function", site.name()), ("outcome", "success")])
    })
}

pub(super) fn retried(site: &'static Site) {
    counter!(RETRIES, "function" => site.name()).increment(1);
}

pub(super) fn hedged(site: &'static Site) {
    counter!(HEDGES, "function" => site.name()).increment(1);
}

pub(super) fn refused(site: &'static Site, reason: StopReason) {
    if matches!(reason, StopReason::Budget | StopReason::Breaker) {
        counter!(REFUSALS, "function" => site.name(), "by" => reason.as_str()).increment(1);
    }
}

/// A breaker's share of the gauges. They count breakers, so that many can have one name.
pub(super) struct BreakerGauges {
    name: &'static str,
    shares: [(BreakerState, AtomicI32); 2],
}

impl BreakerGauges {
    pub fn new(name: &'static str) -> Self {
        let shares = [BreakerState::Open, BreakerState::HalfOpen].map(|s| (s, AtomicI32::new(0)));
        Self { name, shares }
    }

    pub fn changed(&self, from: BreakerState, to: BreakerState) {
        for (state, share) in &self.shares {
            let change = i32::from(to == *state) - i32::from(from == *state);
            share.fetch_add(change, Relaxed);
            self.add(*state, change);
        }
    }

    fn add(&self, state: BreakerState, change: i32) {
        gauge!(BREAKERS, "breaker" => self.name, "state" => state_label(state)).increment(change);
    }
}

impl Drop for BreakerGauges {
    fn drop(&mut self) {
        for (state, share) in &self.shares {
            self.add(*state, -share.load(Relaxed));
        }
    }
}
