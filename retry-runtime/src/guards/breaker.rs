//! Stops calling a dependency that is down, and notices when it is back.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::circuit::{Circuit, Thresholds};
use super::lock;
use super::window::Window;
use crate::report::BreakerReport;
use crate::site::Site;
use crate::time::{TICK, Time, bounded};

/// A circuit breaker for the calls that share it.
///
/// It opens when half of at least 20 attempts in 10 s failed, or on 5 failures in a row that span
/// at least 2 s. Open, it fails calls at once with [`CircuitOpen`](crate::Interrupted::CircuitOpen)
/// for 5 s plus up to 20% jitter. Then at most 3 probes run at a time: 3 successes close it, and
/// one failure reopens it.
///
/// ```
/// use retry_runtime::{Breaker, BreakerState, retry};
/// use std::io;
///
/// static BANK: Breaker = Breaker::new().consecutive_failures(2);
///
/// #[retry(breaker = BANK, idempotent)]
/// async fn balance() -> io::Result<u64> {
///     Err(io::ErrorKind::ConnectionRefused.into())
/// }
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// assert!(balance().await.is_err());
/// assert_eq!(BANK.state(), BreakerState::Open);
/// # }
/// ```
#[must_use]
pub struct Breaker {
    pub(super) limits: Thresholds,
    name: Option<&'static str>,
    pub(crate) window: Window,
    /// Grows at each change of state, so that late results can be told apart. It is even while
    /// closed, which is all that a healthy call needs to know. Written only under the lock.
    pub(super) era: AtomicU32,
    /// Set by a failure and cleared by a success, which thereby ends a streak without the lock.
    pub(super) failing: AtomicBool,
    pub(super) circuit: Mutex<Circuit>,
    report: OnceLock<BreakerReport>,
}

/// Whether a [`Breaker`] lets calls through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BreakerState {
    /// All calls go through.
    Closed,
    /// Calls fail at once.
    Open,
    /// The cool-off is over, and a few probes go through.
    HalfOpen,
}

impl Breaker {
    /// A closed breaker with the defaults.
    pub const fn new() -> Self {
        let limits = Thresholds {
            failure_percent: 50,
            min_attempts: 20,
            streak: 5,
            // A 100 ms blip on a busy client is hundreds of failures in a row.
            streak_span: Duration::from_secs(2),
            cool_off: Duration::from_secs(5),
            probes: 3,
        };
        Self::closed(limits, None, Window::new())
    }

    const fn closed(limits: Thresholds, name: Option<&'static str>, window: Window) -> Self {
        Self {
            limits,
            name,
            window,
            era: AtomicU32::new(0),
            failing: AtomicBool::new(false),
            circuit: Mutex::new(Circuit::new()),
            report: OnceLock::new(),
        }
    }

    /// Opens on this many failures in a row, however close together, in place of 5 that span 2 s.
    pub const fn consecutive_failures(mut self, failures: u32) -> Self {
        self.limits.streak = failures;
        self.limits.streak_span = Duration::ZERO;
        self
    }

    /// Opens when this share of the window's attempts failed. The default is 50, and more than 100
    /// counts as 100.
    pub const fn failure_percent(mut self, percent: u32) -> Self {
        self.limits.failure_percent = if percent < 100 { percent } else { 100 };
        self
    }

    /// The attempts that the window must hold before their failure rate counts. The default is 20.
    pub const fn min_attempts(mut self, attempts: u32) -> Self {
        self.limits.min_attempts = attempts;
        self
    }

    /// How far back the failure rate looks. The default is 10 s, and the least is 10 ms.
    pub const fn window(mut self, length: Duration) -> Self {
        self.window.set_length(length);
        self
    }

    /// How long the breaker stays open, before jitter, and how long a probe may hold its slot. The
    /// default is 5 s, and the least is 1 ms.
    pub const fn cool_off(mut self, duration: Duration) -> Self {
        self.limits.cool_off = bounded(duration, TICK);
        self
    }

    /// How many probes run at a time, and how many must succeed. The default is 3, and the least
    /// is 1.
    pub const fn probes(mut self, probes: u32) -> Self {
        self.limits.probes = if probes == 0 { 1 } else { probes };
        self
    }

    /// The name in logs and metrics. The default is that of the function that first opens it.
    pub const fn name(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    /// The state now, for a health check. An open breaker turns half-open when its cool-off ends,
    /// even if no call comes.
    pub fn state(&self) -> BreakerState {
        self.state_at(Time::now())
    }

    pub(crate) fn state_at(&self, now: Time) -> BreakerState {
        match self.closed_era() {
            Some(_) => BreakerState::Closed,
            None => self.update(now, None, |circuit| circuit.state()),
        }
    }

    #[inline]
    pub(super) fn closed_era(&self) -> Option<u32> {
        Some(self.era.load(Relaxed)).filter(|era| era % 2 == 0)
    }

    /// Brings the circuit up to `now`, applies `change`, and reports each new state.
    pub(super) fn update<R>(
        &self,
        now: Time,
        site: Option<&'static Site>,
        change: impl FnOnce(&mut Circuit) -> R,
    ) -> R {
        let mut circuit = lock(&self.circuit);
        let before = circuit.state();
        circuit.advance(now);
        let between = self.start_era(before, &circuit);
        let result = change(&mut circuit);
        let after = self.start_era(between, &circuit);
        // A subscriber or recorder is the user's code, and may ask for the state.
        drop(circuit);
        for (from, to) in [(before, between), (between, after)] {
            if from != to {
                let name = || self.name.or(site.map(Site::name)).unwrap_or_default();
                self.report.get_or_init(|| BreakerReport::new(name())).changed(from, to);
            }
        }
        result
    }

    fn start_era(&self, from: BreakerState, circuit: &Circuit) -> BreakerState {
        let to = circuit.state();
        if from != to {
            let closed = to == BreakerState::Closed;
            if closed {
                self.window.clear();
            }
            let next_even = (self.era.load(Relaxed) | 1).wrapping_add(1);
            self.era.store(next_even + u32::from(!closed), Relaxed);
        }
        to
    }

    /// A breaker with these settings that nothing has used.
    #[cfg(feature = "test-util")]
    pub(crate) fn unused(&self) -> Self {
        Self::closed(self.limits, self.name, self.window.emptied())
    }
}

impl Default for Breaker {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Breaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Breaker").field("state", &self.state()).finish_non_exhaustive()
    }
}
