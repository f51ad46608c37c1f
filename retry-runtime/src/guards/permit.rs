//! One attempt's dealings with a breaker.

use std::cell::RefCell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::circuit::Health;
use super::{Breaker, BreakerState, Lent, Stamp};
use crate::context::inherited_deadline;
use crate::site::Site;
use crate::time::Time;

/// An attempt that its caller cut sooner than this says nothing about the dependency.
const FAIR_CHANCE: Duration = Duration::from_millis(100);

thread_local! {
    /// The addresses of the breakers whose probes are being polled.
    static PROBING: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// While this lives, calls through the same breaker are part of a probe and need no slot. Otherwise
/// a method that calls another of its client's would fail each probe by being refused.
pub(crate) struct InProbe(());

impl InProbe {
    #[cold]
    fn enter(breaker: &Breaker) -> Self {
        PROBING.with_borrow_mut(|breakers| breakers.push(ptr::from_ref(breaker).addr()));
        Self(())
    }

    #[cold]
    fn leave() {
        PROBING.with_borrow_mut(Vec::pop);
    }
}

impl Drop for InProbe {
    #[inline]
    fn drop(&mut self) {
        Self::leave();
    }
}

/// The breaker's leave for one attempt. Dropping it frees a probe's slot.
pub(crate) struct Permit<'a> {
    breaker: Lent<'a, Breaker>,
    site: &'static Site,
    era: u32,
    /// 0 for an attempt that is no probe.
    probe_id: u32,
    /// The inherited deadline, if it gives the attempt a fair chance. Whoever set it cuts by
    /// dropping the attempt, so a drop at that time is all there is to see.
    abandoned_at: Time,
}

impl<'a> Permit<'a> {
    #[inline(always)]
    pub fn ask(breaker: &Lent<'a, Breaker>, site: &'static Site, now: Time) -> Option<Self> {
        let (era, probe_id) = match breaker.closed_era() {
            Some(era) => (era, 0),
            None => Self::ask_to_probe(breaker, site, now)?,
        };
        let abandoned_at = inherited_deadline()
            .if_ever()
            .filter(|&end| had_fair_chance(now, end))
            .unwrap_or(Time::Never);
        Some(Self { breaker: breaker.clone(), site, era, probe_id, abandoned_at })
    }

    /// The era, and the probe's id.
    #[cold]
    fn ask_to_probe(breaker: &Breaker, site: &'static Site, now: Time) -> Option<(u32, u32)> {
        let in_probe = PROBING.with_borrow(|all| all.contains(&ptr::from_ref(breaker).addr()));
        breaker.update(now, Some(site), |circuit| {
            let is_covered = in_probe && circuit.state() == BreakerState::HalfOpen;
            Some((
                breaker.era.load(Relaxed),
                if is_covered { 0 } else { circuit.admit(&breaker.limits)? },
            ))
        })
    }

    #[inline(always)]
    pub fn enter_probe(&self) -> Option<InProbe> {
        (self.probe_id != 0).then(|| InProbe::enter(&self.breaker))
    }

    #[inline(always)]
    pub fn answered(&mut self, now: Time, stamp: Stamp) {
        self.abandoned_at = Time::Never;
        if self.probe_id != 0 {
            self.record(Some(Health::Answered), now);
        } else if self.breaker.era.load(Relaxed) == self.era {
            self.breaker.window.record_success(stamp);
            // Reading first keeps healthy threads from writing to a shared cache line.
            if self.breaker.failing.load(Relaxed) {
                self.breaker.failing.store(false, Relaxed);
            }
        }
    }

    pub fn failed(mut self, now: Time) {
        self.record(Some(Health::Failed), now);
    }

    /// The caller's deadline ended an attempt that began at `started`.
    pub fn abandoned(mut self, started: Time, now: Time) {
        self.record(had_fair_chance(started, now).then_some(Health::Abandoned), now);
    }

    #[cold]
    fn record(&mut self, health: Option<Health>, now: Time) {
        self.abandoned_at = Time::Never;
        let probe_id = std::mem::take(&mut self.probe_id);
        let breaker = &*self.breaker;
        breaker.update(now, Some(self.site), |circuit| {
            circuit.release(probe_id);
            let Some(health) = health.filter(|_| breaker.era.load(Relaxed) == self.era) else {
                return;
            };
            if !breaker.failing.swap(health != Health::Answered, Relaxed) {
                circuit.end_streak();
            }
            if health == Health::Failed {
                breaker.window.record_failure(now);
            }
            circuit.record(health, &breaker.window.totals(now), &breaker.limits);
        });
    }

    #[cold]
    fn dropped_in_flight(&mut self) {
        let now = Time::now();
        let abandoned = self.abandoned_at <= now;
        if abandoned || self.probe_id != 0 {
            self.record(abandoned.then_some(Health::Abandoned), now);
        }
    }
}

impl Drop for Permit<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.probe_id != 0 || self.abandoned_at != Time::Never {
            self.dropped_in_flight();
        }
    }
}

#[inline]
fn had_fair_chance(started: Time, ended: Time) -> bool {
    started + FAIR_CHANCE <= ended
}
