//! The breaker's state machine, which runs under its lock.

use std::time::Duration;

use super::BreakerState;
use super::steady::SteadyClock;
use super::window::Totals;
use crate::overrides;
use crate::time::Time;

/// What an attempt showed of the dependency.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Health {
    Answered,
    Failed,
    /// Cut by a deadline that the function did not choose. Counts only toward failures in a row,
    /// so that impatient callers cannot open the breaker for everyone.
    Abandoned,
}

#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    pub failure_percent: u32,
    pub min_attempts: u32,
    pub streak: u32,
    pub streak_span: Duration,
    pub cool_off: Duration,
    pub probes: u32,
}

pub(super) struct Circuit {
    clock: SteadyClock,
    /// The latest reading of `clock`.
    time: Duration,
    phase: Phase,
    /// The failures in a row, and when the first of them came.
    streak: Option<(u32, Duration)>,
    last_probe: u32,
}

enum Phase {
    Closed,
    Open { until: Duration },
    HalfOpen { successes: u32, probes: Vec<Probe> },
}

struct Probe {
    id: u32,
    expires: Duration,
}

impl Circuit {
    pub const fn new() -> Self {
        Self {
            clock: SteadyClock::new(),
            time: Duration::ZERO,
            phase: Phase::Closed,
            streak: None,
            last_probe: 0,
        }
    }

    pub fn state(&self) -> BreakerState {
        match self.phase {
            Phase::Closed => BreakerState::Closed,
            Phase::Open { .. } => BreakerState::Open,
            Phase::HalfOpen { .. } => BreakerState::HalfOpen,
        }
    }

    /// Lets time pass, which ends a cool-off and frees the slots of probes that hang.
    pub fn advance(&mut self, now: Time) {
        self.time = self.clock.read(now);
        match &mut self.phase {
            Phase::Open { until } if *until <= self.time => {
                self.phase = Phase::HalfOpen { successes: 0, probes: Vec::new() };
            }
            Phase::HalfOpen { probes, .. } => probes.retain(|probe| probe.expires > self.time),
            _ => {}
        }
    }

    /// Lets an attempt through, with its id if it is a probe and 0 otherwise.
    pub fn admit(&mut self, limits: &Thresholds) -> Option<u32> {
        match &mut self.phase {
            Phase::Closed => Some(0),
            Phase::HalfOpen { probes, .. } if probes.len() < limits.probes as usize => {
                self.last_probe = self.last_probe.checked_add(1).unwrap_or(1);
                let expires = self.time.saturating_add(limits.cool_off);
                probes.push(Probe { id: self.last_probe, expires });
                Some(self.last_probe)
            }
            _ => None,
        }
    }

    pub fn release(&mut self, probe_id: u32) {
        if let Phase::HalfOpen { probes, .. } = &mut self.phase {
            probes.retain(|probe| probe.id != probe_id);
        }
    }

    pub fn end_streak(&mut self) {
        self.streak = None;
    }

    /// Takes in a result. `totals` already count it.
    pub fn record(&mut self, health: Health, totals: &Totals, limits: &Thresholds) {
        let open = match (health, &mut self.phase) {
            (Health::Answered, Phase::HalfOpen { successes, .. }) => {
                *successes += 1;
                if *successes >= limits.probes {
                    self.phase = Phase::Closed;
                }
                false
            }
            (Health::Answered, _) => false,
            (Health::Failed, Phase::HalfOpen { .. }) => true,
            (Health::Failed, _) => self.extend_streak(limits) || limits.rate_reached(totals),
            (Health::Abandoned, _) => self.extend_streak(limits),
        };
        if open {
            // The jitter keeps the instances of a service from probing together.
            let cool_off = limits.cool_off.mul_f64(1.0 + 0.2 * overrides::random_draw());
            self.phase = Phase::Open { until: self.time.saturating_add(cool_off) };
        }
    }

    /// Counts one more failure in a row, and tells whether that is enough to open.
    fn extend_streak(&mut self, limits: &Thresholds) -> bool {
        let (count, since) = self.streak.get_or_insert((0, self.time));
        *count = count.saturating_add(1);
        *count >= limits.streak && self.time - *since >= limits.streak_span
    }
}

impl Thresholds {
    fn rate_reached(&self, totals: &Totals) -> bool {
        let attempts = totals.successes + totals.failures;
        attempts >= self.min_attempts.into()
            && totals.failures * 100 >= attempts * u64::from(self.failure_percent)
    }
}
