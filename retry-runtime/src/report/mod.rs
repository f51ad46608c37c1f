//! Tells the logs and the metrics what happened. With both features off, all of it is empty.

// Each argument is for one of the two features.
#![cfg_attr(
    not(all(feature = "tracing", feature = "metrics")),
    allow(unused_variables, dead_code, clippy::unused_self)
)]

#[cfg(feature = "tracing")]
mod logs;
#[cfg(feature = "metrics")]
mod metrics;

use std::fmt::Display;
use std::time::Duration;

use crate::site::Site;
use crate::{BreakerState, StopReason};

/// Where a call stands when something is reported.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub attempt: u32,
    pub wait: Duration,
    pub time_left: Option<Duration>,
}

/// Reports for all the calls of one function.
pub(crate) struct SiteReport {
    #[cfg(feature = "tracing")]
    throttle: logs::Throttle,
    #[cfg(feature = "metrics")]
    keys: metrics::Keys,
}

impl SiteReport {
    pub const fn new() -> Self {
        Self {
            #[cfg(feature = "tracing")]
            throttle: logs::Throttle::new(),
            #[cfg(feature = "metrics")]
            keys: metrics::Keys::new(),
        }
    }

    pub fn retrying(&self, site: &'static Site, moment: &Moment, error: Option<&dyn Display>) {
        #[cfg(feature = "tracing")]
        logs::retrying(site, moment, error);
        #[cfg(feature = "metrics")]
        metrics::retried(site);
    }

    pub fn polling(&self, site: &'static Site, moment: &Moment) {
        #[cfg(feature = "tracing")]
        logs::polling(site, moment);
    }

    pub fn hedging(&self, site: &'static Site, moment: &Moment) {
        #[cfg(feature = "tracing")]
        logs::hedging(site, moment);
        #[cfg(feature = "metrics")]
        metrics::hedged(site);
    }

    pub fn hedge_refused(&self, site: &'static Site, moment: &Moment, reason: StopReason) {
        #[cfg(feature = "tracing")]
        logs::hedge_refused(site, moment, reason);
        #[cfg(feature = "metrics")]
        metrics::refused(site, reason);
    }

    pub fn unfinished(&self, site: &'static Site, moment: &Moment, reason: StopReason) {
        #[cfg(feature = "tracing")]
        logs::unfinished(site, moment, reason);
    }

    pub fn gave_up(
        &self,
        site: &'static Site,
        moment: &Moment,
        reason: StopReason,
        error: Option<&dyn Display>,
    ) {
        #[cfg(feature = "tracing")]
        logs::gave_up(site, moment, reason, error);
        #[cfg(feature = "metrics")]
        metrics::refused(site, reason);
    }

    #[cold]
    pub fn unshared(&self, site: &'static Site, option: &'static str) {
        #[cfg(feature = "tracing")]
        logs::unshared(site, option);
    }

    #[cold]
    pub fn ignored_hedge(&self, site: &'static Site) {
        #[cfg(feature = "tracing")]
        logs::ignored_hedge(site);
    }
}

/// Counts how one call ended, even when it is dropped.
pub(crate) struct CallReport {
    #[cfg(feature = "metrics")]
    tally: metrics::CallTally,
}

impl CallReport {
    #[inline]
    pub fn started(site: &'static Site) -> Self {
        Self {
            #[cfg(feature = "metrics")]
            tally: metrics::CallTally::new(site),
        }
    }

    #[inline]
    pub fn succeeded(&mut self) {
        #[cfg(feature = "metrics")]
        self.tally.succeeded();
    }

    #[inline]
    pub fn unfinished(&mut self) {
        #[cfg(feature = "metrics")]
        self.tally.ended("unfinished");
    }

    #[inline]
    pub fn gave_up(&mut self, reason: StopReason) {
        #[cfg(feature = "metrics")]
        self.tally.ended(reason.as_str());
    }
}

/// Reports a breaker's changes of state.
pub(crate) struct BreakerReport {
    name: &'static str,
    #[cfg(feature = "tracing")]
    throttle: logs::Throttle,
    #[cfg(feature = "metrics")]
    gauges: metrics::BreakerGauges,
}

impl BreakerReport {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            #[cfg(feature = "tracing")]
            throttle: logs::Throttle::new(),
            #[cfg(feature = "metrics")]
            gauges: metrics::BreakerGauges::new(name),
        }
    }

    pub fn changed(&self, from: BreakerState, to: BreakerState) {
        #[cfg(feature = "tracing")]
        logs::breaker_changed(self.name, &self.throttle, to);
        #[cfg(feature = "metrics")]
        self.gauges.changed(from, to);
    }
}

fn state_label(state: BreakerState) -> &'static str {
    match state {
        BreakerState::Closed => "closed",
        BreakerState::Open => "open",
        BreakerState::HalfOpen => "half_open",
    }
}
