//! Limits retries to a share of the successes, so that they cannot multiply the load of an outage.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use super::lock;
use super::steady::SteadyClock;
use super::window::Window;
use crate::time::{Time, bounded};

/// A limit on the retries and hedges of all the calls that share it.
///
/// Over a rolling 10 s they may be 10% of the successes, plus a reserve of 500 that refills at one
/// a second. So a busy client rides out a blip, a quiet one gets its retries, and a dead dependency
/// sees about its normal load. First attempts are never refused, and a call pays for its first five
/// retries only.
///
/// **The budget can stop a call before `max`.** Every function has one of its own unless it names
/// another or says `budget = false`. A large cold batch has no successes to earn from, so give it a
/// reserve of its size:
///
/// ```
/// use retry_runtime::{Budget, retry};
///
/// static IMPORT: Budget = Budget::new().reserve(50_000);
///
/// #[retry(budget = IMPORT, idempotent)]
/// async fn upload(row: u32) -> std::io::Result<()> {
///     Ok(())
/// }
///
/// assert_eq!(IMPORT.available(), 50_000);
/// ```
#[must_use]
pub struct Budget {
    percent: u32,
    reserve: u32,
    refill_every: Duration,
    /// Its failures are the retries that successes paid for.
    pub(crate) window: Window,
    debt: Mutex<Debt>,
}

/// What has been drawn from the reserve, as the time at which it will be full again.
struct Debt {
    clock: SteadyClock,
    repaid_at: Duration,
}

impl Debt {
    const fn none() -> Mutex<Self> {
        Mutex::new(Self { clock: SteadyClock::new(), repaid_at: Duration::ZERO })
    }
}

impl Budget {
    /// A budget with the defaults.
    pub const fn new() -> Self {
        Self {
            percent: 10,
            // A 100 ms blip at 5,000 calls a second.
            reserve: 500,
            refill_every: Duration::from_secs(1),
            window: Window::new(),
            debt: Debt::none(),
        }
    }

    /// The retries allowed for each 100 successes in the window. The default is 10.
    pub const fn percent(mut self, percent: u32) -> Self {
        self.percent = percent;
        self
    }

    /// The retries allowed with no successes at all. The default is 500.
    pub const fn reserve(mut self, retries: u32) -> Self {
        self.reserve = retries;
        self
    }

    /// How long the reserve takes to regain one retry. The default is 1 s.
    pub const fn refill_every(mut self, interval: Duration) -> Self {
        self.refill_every = bounded(interval, Duration::from_nanos(1));
        self
    }

    /// How long a success counts for. The default is 10 s, and the least is 10 ms.
    pub const fn window(mut self, length: Duration) -> Self {
        self.window.set_length(length);
        self
    }

    /// How many retries the budget would allow now.
    pub fn available(&self) -> u64 {
        let now = Time::now();
        let mut debt = lock(&self.debt);
        let time = debt.clock.read(now);
        self.earned(now).saturating_add(self.left_in_reserve(&debt, time))
    }

    /// Pays for one retry, if it can.
    pub(crate) fn withdraw(&self, now: Time) -> bool {
        let mut debt = lock(&self.debt);
        let time = debt.clock.read(now);
        if self.earned(now) > 0 {
            self.window.record_failure(now);
        } else if self.left_in_reserve(&debt, time) > 0 {
            debt.repaid_at = debt.repaid_at.max(time).saturating_add(self.refill_every);
        } else {
            return false;
        }
        true
    }

    fn earned(&self, now: Time) -> u64 {
        let totals = self.window.totals(now);
        (totals.successes.saturating_mul(self.percent.into()) / 100).saturating_sub(totals.failures)
    }

    fn left_in_reserve(&self, debt: &Debt, time: Duration) -> u64 {
        let owed = debt.repaid_at.saturating_sub(time).as_nanos();
        u64::from(self.reserve).saturating_sub(owed.div_ceil(self.refill_every.as_nanos()) as u64)
    }

    /// A budget with these settings that nothing has used.
    #[cfg(feature = "test-util")]
    pub(crate) fn unused(&self) -> Self {
        Self { window: self.window.emptied(), debt: Debt::none(), ..*self }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget").field("available", &self.available()).finish_non_exhaustive()
    }
}
