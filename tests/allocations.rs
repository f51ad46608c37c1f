//! What calls allocate. A binary of its own, because it replaces the allocator.

use std::io;
use std::time::Duration;

use allocation_counter::measure;
use retry_runtime::{Deadline, Failure, current_attempt, retry};
use tokio::runtime::{Builder, Runtime};

fn paused_runtime() -> Runtime {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    // tokio's own first use allocates.
    runtime.block_on(async { pend().await.unwrap() });
    runtime
}

async fn pend() -> io::Result<()> {
    tokio::time::sleep(Duration::from_millis(1)).await;
    Ok(())
}

#[retry(idempotent)]
async fn plain() -> io::Result<()> {
    pend().await
}

#[retry(deadline_from = deadline, attempt_timeout = "2s", breaker, generate_key = key)]
async fn protected(deadline: Deadline) -> io::Result<usize> {
    plain().await.map(|()| key.as_str().len())
}

#[retry(timeout = "9s", hedge = "1s", breaker, all_errors, idempotent)]
async fn hedged() -> Result<(), Failure<io::Error>> {
    pend().await
}

#[test]
fn a_successful_call_allocates_nothing() {
    let runtime = paused_runtime();
    let calls = || {
        runtime.block_on(async {
            protected(Deadline::after(Duration::from_secs(9))).await.unwrap();
            hedged().await.unwrap();
        });
    };
    if cfg!(feature = "metrics") {
        // A function's first call builds the key of its counter.
        calls();
    }
    assert_eq!(measure(calls).count_total, 0);
}

#[test]
fn a_connection_loop_survives_a_million_failures_in_constant_memory() {
    #[retry(max = unlimited, base = "0s", reset_after = "30s", all_errors, idempotent)]
    async fn connect(failures: u32) -> Result<(), Failure<io::Error>> {
        if current_attempt() > Some(failures) {
            Ok(())
        } else {
            Err(io::ErrorKind::BrokenPipe.into())
        }
    }
    let runtime = paused_runtime();
    let peak = |failures| measure(|| runtime.block_on(connect(failures)).unwrap()).bytes_max;
    let after_a_thousand = peak(1000);
    assert!(peak(1_000_000) <= after_a_thousand);
}

#[test]
fn a_call_that_failed_or_was_dropped_leaves_nothing_allocated() {
    #[retry(attempt_timeout = "1s", jitter = "none", budget = false, idempotent)]
    async fn hopeless() -> io::Result<()> {
        Err(io::ErrorKind::BrokenPipe.into())
    }
    let runtime = paused_runtime();
    let calls = || {
        runtime.block_on(async {
            hopeless().await.unwrap_err();
            tokio::time::timeout(Duration::ZERO, hopeless()).await.unwrap_err();
        });
    };
    // The first calls set up what the function keeps for its logs.
    calls();
    assert_eq!(measure(calls).bytes_current, 0);
}
