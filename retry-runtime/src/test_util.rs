//! Help for testing functions that retry.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::guards::{Guard, lock};

tokio::task_local!(static CURRENT: TestScope);

/// Settings for the retries inside one test. Parallel tests do not see each other's.
///
/// Inside any scope, each function has a fresh budget and breaker of its own, which last as long
/// as the scope and its clones. One that the attribute names, such as a `static`, stays shared.
/// No paused clock is needed, so a scope works with real sockets.
///
/// ```
/// use retry_runtime::{current_attempt, retry, test_util::TestScope};
///
/// #[retry(max = 9, base = "1h", when = |_| true, idempotent)]
/// async fn hopeless() -> Result<(), Option<u32>> {
///     Err(current_attempt())
/// }
///
/// # #[tokio::main(flavor = "current_thread")] async fn main() {
/// let scope = TestScope::new().skip_waits().max_attempts(3);
/// assert_eq!(scope.run(hopeless()).await, Err(Some(3)));
/// # }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct TestScope {
    pub(crate) skip_waits: bool,
    pub(crate) max_attempts: Option<u32>,
    /// Clones draw from one sequence; copies of it would jitter in unison.
    random: Option<Arc<Mutex<StdRng>>>,
    /// By the address of the function's own budget or breaker.
    stand_ins: Arc<Mutex<HashMap<usize, Arc<dyn Any + Send + Sync>>>>,
}

impl TestScope {
    /// A scope that only gives functions fresh budgets and breakers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Retries without waiting. The skipped time still counts when a call decides whether a retry
    /// fits its deadline or `retry_for`, so it makes as many attempts as it would have.
    pub fn skip_waits(mut self) -> Self {
        self.skip_waits = true;
        self
    }

    /// Lets no call make more than this many attempts, the first included. One is always made.
    pub fn max_attempts(mut self, attempts: u32) -> Self {
        self.max_attempts = Some(attempts);
        self
    }

    /// Makes the jitter the same on every run.
    pub fn seed(mut self, seed: u64) -> Self {
        self.random = Some(Arc::new(Mutex::new(StdRng::seed_from_u64(seed))));
        self
    }

    /// Runs `future` in this scope. A spawned task is outside it, unless its future is wrapped too.
    pub fn run<F: Future>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), future)
    }

    /// Runs blocking code in this scope.
    pub fn run_blocking<R>(&self, code: impl FnOnce() -> R) -> R {
        CURRENT.sync_scope(self.clone(), code)
    }

    pub(crate) fn seeded_draw(&self) -> Option<f64> {
        Some(lock(self.random.as_ref()?).random())
    }

    pub(crate) fn stand_in_for<G: Guard>(&self, own: &'static G) -> Option<Arc<G>> {
        let mut stand_ins = lock(&self.stand_ins);
        let entry = stand_ins.entry(ptr::from_ref(own).addr());
        Arc::clone(entry.or_insert_with(|| Arc::new(own.unused_copy()))).downcast().ok()
    }
}

impl fmt::Debug for TestScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestScope")
            .field("skip_waits", &self.skip_waits)
            .field("max_attempts", &self.max_attempts)
            .finish_non_exhaustive()
    }
}

pub(crate) fn with_current<R>(read: impl FnOnce(&TestScope) -> Option<R>) -> Option<R> {
    CURRENT.try_with(read).ok().flatten()
}
