//! The numbers that describe the simulated world.

use std::ops::Range;
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;

pub const CLIENTS: u32 = 400;
/// Users keep arriving at this rate however slow the answers are.
pub const CALLS_PER_CLIENT_PER_SECOND: u32 = 5;
pub const NORMAL_LOAD: u32 = CLIENTS * CALLS_PER_CLIENT_PER_SECOND;
pub const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(1);
pub const DEADLINE: Duration = Duration::from_secs(3);
pub const ROUND_TRIP: Duration = Duration::from_millis(2);

pub const WORKERS: u32 = 60;
const MEAN_SERVICE_TIME: Duration = Duration::from_millis(20);
pub const BROWNOUT: Range<Duration> = Duration::from_secs(10)..Duration::from_secs(20);
const BROWNOUT_SLOWDOWN: u32 = 5;

/// What differs between the servers that each strategy is tried on.
pub struct Scenario {
    pub name: &'static str,
    pub queue_limit: usize,
    /// How long new calls keep arriving.
    pub length: Duration,
}

/// Holds 2 s of work, so a full queue serves only clients that have already timed out.
pub const LONG_QUEUE: Scenario =
    Scenario { name: "Long queue", queue_limit: 6_000, length: Duration::from_secs(80) };

/// Holds 0.1 s of work, so the server refuses what it could not answer in time.
pub const SHORT_QUEUE: Scenario =
    Scenario { name: "Short queue", queue_limit: 300, length: Duration::from_secs(30) };

pub fn mean_service_time(at: Duration) -> Duration {
    MEAN_SERVICE_TIME * if BROWNOUT.contains(&at) { BROWNOUT_SLOWDOWN } else { 1 }
}

/// The requests a second that the server can finish.
pub fn capacity(at: Duration) -> f64 {
    f64::from(WORKERS) / mean_service_time(at).as_secs_f64()
}

pub fn draw_exponential(mean: Duration, random: &mut StdRng) -> Duration {
    mean.mul_f64(-(1.0 - random.random::<f64>()).ln())
}
