//! Times calls in short rounds that take turns, so that a busy spell of the machine hits all alike.

use std::hint::black_box;
use std::time::Instant;

use tokio::runtime::{Builder, Runtime};

use crate::contestants::Caller;

const ROUNDS: usize = 41;
const CALLS_PER_ROUND: u32 = 50_000;

/// One round of calls, which gives the nanoseconds for each.
pub type Round<'r> = Box<dyn Fn() -> f64 + 'r>;

pub fn runtime(workers: usize) -> Runtime {
    let mut builder =
        if workers == 1 { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    builder.worker_threads(workers).enable_time().build().unwrap()
}

/// Each worker runs a task that makes one call after another.
pub fn round<C: Caller>(runtime: &Runtime, make: impl FnOnce() -> C) -> Round<'_> {
    let caller = runtime.block_on(async { make() });
    let calls = async move || {
        let start = Instant::now();
        for _ in 0..CALLS_PER_ROUND {
            black_box(caller.call().await.expect("the call succeeds"));
        }
        start.elapsed().as_nanos() as f64 / f64::from(CALLS_PER_ROUND)
    };
    Box::new(move || {
        let workers = runtime.metrics().num_workers();
        let tasks: Vec<_> =
            (0..workers).map(|_| runtime.spawn(async move { calls().await })).collect();
        tasks.into_iter().map(|task| runtime.block_on(task).unwrap()).sum::<f64>() / workers as f64
    })
}

/// The median of each one's rounds.
pub fn medians(rounds: &[Round<'_>]) -> Vec<f64> {
    let mut times = vec![Vec::new(); rounds.len()];
    for _ in 0..ROUNDS {
        times.iter_mut().zip(rounds).for_each(|(times, round)| times.push(round()));
    }
    times.into_iter().map(median).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
