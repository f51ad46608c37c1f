//! Reproduces the contention experiment of AWS's backoff simulator through the attribute.
//!
//! Clients start together, and each must update one versioned row once. The model and the expected
//! figures come from <https://github.com/aws-samples/aws-arch-backoff-simulator>.

use std::cell::{Cell, RefCell};
use std::f64::consts::TAU;
use std::rc::Rc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::test_util::TestScope;
use retry_runtime::{Classify, Jitter, retry};
use tokio::task::LocalSet;
use tokio::time::{Instant, sleep};

/// One millisecond of the experiment, stretched so that tokio's 1 ms tick does not round it.
const MILLISECOND: Duration = Duration::from_secs(1);
const WRITES_TOLERANCE: f64 = 0.04;
const TIME_TOLERANCE: f64 = 0.15;

#[derive(Debug, Classify)]
#[classify(transient)]
struct VersionMoved;

struct Database {
    version: Cell<u32>,
    writes: Cell<u32>,
    random: RefCell<StdRng>,
}

impl Database {
    async fn read_version(&self) -> u32 {
        self.hop().await;
        let version = self.version.get();
        self.hop().await;
        version
    }

    async fn write_if_still(&self, version: u32) -> Result<(), VersionMoved> {
        self.hop().await;
        self.writes.update(|writes| writes + 1);
        let unchanged = self.version.get() == version;
        if unchanged {
            self.version.set(version + 1);
        }
        self.hop().await;
        unchanged.then_some(()).ok_or(VersionMoved)
    }

    /// One way across the network: |Normal(10, 2)| ms, by the Box-Muller transform.
    async fn hop(&self) {
        let (radius, angle): (f64, f64) = self.random.borrow_mut().random();
        let normal = (-2.0 * (1.0 - radius).ln()).sqrt() * (TAU * angle).cos();
        sleep(MILLISECOND.mul_f64((10.0 + 2.0 * normal).abs())).await;
    }
}

/// AWS's base is 5 ms, but it is doubled before the first wait, except by decorrelated jitter.
fn base(jitter: Jitter) -> Duration {
    MILLISECOND * if jitter == Jitter::Decorrelated { 5 } else { 10 }
}

#[retry(max = unlimited, base = base(jitter), cap = MILLISECOND * 2_000, jitter = jitter, idempotent)]
async fn update(database: &Database, jitter: Jitter) -> Result<(), VersionMoved> {
    let version = database.read_version().await;
    database.write_if_still(version).await
}

/// Returns the number of writes, failed ones included, once every client has succeeded.
async fn contend(clients: u32, jitter: Jitter, random: &mut StdRng) -> u32 {
    let scope = TestScope::new().seed(random.random());
    let random = StdRng::from_rng(random).into();
    let database = Rc::new(Database { version: 0.into(), writes: 0.into(), random });
    let tasks = LocalSet::new();
    for _ in 0..clients {
        let database = database.clone();
        tasks.spawn_local(scope.run(async move { update(&database, jitter).await }));
    }
    tasks.await;
    assert_eq!(database.version.get(), clients, "each client updates the row once");
    database.writes.get()
}

/// Each row is the number of clients, then AWS's mean writes and mean milliseconds to finish.
async fn assert_matches_aws(jitter: Jitter, rows: [(u32, u32, u32); 3]) {
    // Without jitter a run is long, and much like the next.
    let runs = if jitter == Jitter::None { 4 } else { 20 };
    let mut random = StdRng::seed_from_u64(1);
    for (clients, aws_writes, aws_time) in rows {
        let started = Instant::now();
        let mut total_writes = 0;
        for _ in 0..runs {
            total_writes += contend(clients, jitter, &mut random).await;
        }
        let writes = f64::from(total_writes) / f64::from(runs);
        let time = (started.elapsed() / runs).div_duration_f64(MILLISECOND);

        let report = format!(
            "{jitter:?}, {clients} clients: {writes:.0} writes in {time:.0} ms \
             (AWS: {aws_writes} in {aws_time} ms)"
        );
        println!("{report}");
        assert!(relative_error(writes, aws_writes) <= WRITES_TOLERANCE, "writes differ. {report}");
        assert!(relative_error(time, aws_time) <= TIME_TOLERANCE, "time differs. {report}");
    }
}

fn relative_error(measured: f64, expected: u32) -> f64 {
    (measured / f64::from(expected) - 1.0).abs()
}

#[tokio::test(start_paused = true)]
async fn no_jitter_matches_aws() {
    let rows = [(50, 624, 36_237), (100, 1_853, 62_862), (150, 3_549, 86_037)];
    assert_matches_aws(Jitter::None, rows).await;
}

#[tokio::test(start_paused = true)]
async fn equal_jitter_matches_aws() {
    let rows = [(50, 347, 4_303), (100, 812, 6_658), (150, 1_323, 8_246)];
    assert_matches_aws(Jitter::Equal, rows).await;
}

#[tokio::test(start_paused = true)]
async fn full_jitter_matches_aws() {
    let rows = [(50, 332, 2_922), (100, 797, 4_879), (150, 1_317, 6_285)];
    assert_matches_aws(Jitter::Full, rows).await;
}

#[tokio::test(start_paused = true)]
async fn decorrelated_jitter_matches_aws() {
    let rows = [(50, 376, 2_164), (100, 1_002, 4_530), (150, 1_758, 6_602)];
    assert_matches_aws(Jitter::Decorrelated, rows).await;
}
