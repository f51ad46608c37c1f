//! Budgets and breakers under real threads, each with a paused clock of its own.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use retry_runtime::{Breaker, BreakerState, Budget, retrying};
use tokio::time::{sleep, timeout};

use crate::script::*;

const HOUR: Duration = Duration::from_secs(3600);

/// More threads than the counters have shards.
fn on_many_threads(work: impl AsyncFn(u32) -> usize + Sync) -> usize {
    let work = &work;
    thread::scope(|scope| {
        let threads: Vec<_> =
            (0..20).map(|n| scope.spawn(move || on_paused_runtime(work(n)))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

async fn retries(budget: &Budget, calls: u32) -> usize {
    let script = Script::new([BLIP]);
    for _ in 0..calls {
        retrying!(budget = budget, base = "0s", idempotent, async { script.call().await })
            .await
            .unwrap_err();
    }
    script.calls() - calls as usize
}

#[test]
fn threads_lose_no_success_and_spend_no_retry_twice() {
    static BUDGET: Budget = Budget::new().window(Duration::MAX).refill_every(Duration::MAX);
    on_many_threads(async |_| {
        for _ in 0..1000 {
            play!([OK], budget = BUDGET).0.unwrap();
        }
        0
    });
    assert_eq!(on_many_threads(async |_| retries(&BUDGET, 200).await), 2000 + 500);
}

#[test]
fn threads_get_only_three_probes_between_them() {
    static BREAKER: Breaker = Breaker::new().consecutive_failures(1).cool_off(HOUR);
    on_paused_runtime(async { play!([BLIP], breaker = BREAKER).0.unwrap_err() });
    let all_asked = Barrier::new(20);
    let probes = on_many_threads(async |_| {
        sleep(2 * HOUR).await;
        let script = Script::new([HANG]);
        let mut call =
            std::pin::pin!(retrying!(breaker = BREAKER, idempotent, async { script.call().await }));
        let _ = timeout(ms(1), &mut call).await;
        all_asked.wait();
        script.calls()
    });
    assert_eq!(probes, 3);
}

#[test]
fn clocks_that_disagree_do_not_refill_the_reserve_each_time_they_take_turns() {
    let budget = Budget::new().reserve(10).refill_every(HOUR);
    let in_step = Barrier::new(20);
    let granted = on_many_threads(async |n| {
        sleep(2 * HOUR * n).await;
        // The latest clock has been seen before any of the reserve is spent.
        budget.available();
        in_step.wait();
        let mut granted = 0;
        for _ in 0..20 {
            granted += retries(&budget, 1).await;
            in_step.wait();
        }
        granted
    });
    assert_eq!(granted, 10);
}

#[test]
fn after_time_runs_backwards_the_limits_hold_and_time_goes_on() {
    static BREAKER: Breaker = Breaker::new().consecutive_failures(1);
    static BUDGET: Budget = Budget::new().reserve(3);
    let earn = async || {
        for _ in 0..20 {
            play!([OK], budget = BUDGET).0.unwrap();
        }
    };
    on_paused_runtime(async {
        sleep(24 * HOUR).await;
        assert_eq!(retries(&BUDGET, 5).await, 3);
        earn().await;
        play!([BLIP], breaker = BREAKER).0.unwrap_err();
    });
    on_paused_runtime(async {
        assert_eq!((retries(&BUDGET, 5).await, BREAKER.state()), (0, BreakerState::Open));
        earn().await;
        sleep(ms(2000)).await;
        assert_eq!(BUDGET.available(), 2 + 2);
        sleep(ms(9000)).await;
        assert_eq!((retries(&BUDGET, 5).await, BREAKER.state()), (3, BreakerState::HalfOpen));
    });
}
