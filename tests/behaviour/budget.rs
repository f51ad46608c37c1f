use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use retry_runtime::{Breaker, BreakerState, Budget, Class, retry};
use tokio::time::{Instant, sleep};

use crate::script::*;

#[retry(budget = budget, base = "0s", idempotent)]
async fn call(budget: &Budget, script: &Script) -> Answer {
    script.call().await
}

async fn succeed(budget: &Budget, times: u32) {
    for _ in 0..times {
        call(budget, &Script::new([OK])).await.unwrap();
    }
}

async fn retries_allowed(budget: &Budget) -> usize {
    let script = Script::new([BLIP]);
    call(budget, &script).await.unwrap_err();
    script.calls() - 1
}

#[tokio::test(start_paused = true)]
async fn by_default_a_dead_dependency_sees_about_its_normal_load() {
    static LOAD: AtomicU32 = AtomicU32::new(0);
    #[retry(idempotent)]
    async fn fetch(is_up: bool) -> io::Result<()> {
        LOAD.fetch_add(1, Relaxed);
        if is_up { Ok(()) } else { Err(io::ErrorKind::ConnectionRefused.into()) }
    }
    at_rate(1, 20_000, || fetch(false)).await;
    assert!((20_500..=20_521).contains(&LOAD.load(Relaxed)), "cold: {LOAD:?}");

    // The worst case: a full reserve, and a full window of successes.
    sleep(ms(500_000)).await;
    at_rate(1, 10_000, || fetch(true)).await;
    LOAD.store(0, Relaxed);
    at_rate(1, 20_000, || fetch(false)).await;
    assert!((21_000..=22_000).contains(&LOAD.load(Relaxed)), "warm: {LOAD:?}");
}

#[tokio::test(start_paused = true)]
async fn a_busy_client_rides_out_a_blip_with_no_retry_refused_and_its_breaker_closed() {
    static BREAKER: Breaker = Breaker::new();
    static FAILURES: AtomicU32 = AtomicU32::new(0);
    // With enough retries to outlast the blip, only a refusal can fail a call.
    #[retry(max = 9, breaker = BREAKER, idempotent)]
    async fn fetch(start: Instant) -> io::Result<()> {
        assert_eq!(BREAKER.state(), BreakerState::Closed);
        if (ms(2000)..ms(2100)).contains(&start.elapsed()) {
            FAILURES.fetch_add(1, Relaxed);
            return Err(io::ErrorKind::ConnectionReset.into());
        }
        Ok(())
    }
    let start = Instant::now();
    assert!(at_rate(5, 3000, || fetch(start)).await.iter().all(Result::is_ok));
    assert!(FAILURES.load(Relaxed) > 600);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_client_always_gets_its_retries() {
    let budget = Budget::new();
    for _ in 0..1000 {
        assert_eq!(retries_allowed(&budget).await, 3);
        sleep(ms(10_000)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn four_hundred_cold_calls_that_each_fail_once_all_succeed() {
    let answers = together((0..400).map(|_| async { play!([BLIP, OK]).0 })).await;
    assert!(answers.iter().all(|answer| *answer == Ok(2)));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_returns_the_last_error_at_once_and_first_attempts_go_on() {
    let (answer, script) = play!([BLIP], budget = Budget::new().reserve(1), jitter = "none");
    assert_eq!((answer, script.now()), (Err(Fault::Reply(Class::Transient, 2)), 100));
    assert_eq!(play!([OK], budget = Budget::new().reserve(0)).0, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn successes_earn_retries_for_as_long_as_the_window() {
    let budget = Budget::new().reserve(0);
    succeed(&budget, 59).await;
    call(&budget, &Script::new([REFUSE])).await.unwrap_err();
    assert_eq!(budget.available(), 5);
    sleep(ms(9_999)).await;
    assert_eq!(retries_allowed(&budget).await, 3);
    assert_eq!(format!("{budget:?}"), "Budget { available: 2, .. }");
    sleep(ms(1)).await;
    assert_eq!(retries_allowed(&budget).await, 0);

    let budget = Budget::new().reserve(0).percent(50).window(ms(1000));
    succeed(&budget, 10).await;
    sleep(ms(999)).await;
    assert_eq!(budget.available(), 5);
    sleep(ms(1)).await;
    assert_eq!(budget.available(), 0);
}

#[tokio::test(start_paused = true)]
async fn earned_retries_are_spent_before_the_reserve_which_refills_to_its_size() {
    let budget = Budget::new().reserve(3).refill_every(ms(20_000));
    succeed(&budget, 30).await;
    assert_eq!(retries_allowed(&budget).await, 3);
    sleep(ms(11_000)).await;
    assert_eq!([retries_allowed(&budget).await, retries_allowed(&budget).await], [3, 0]);
    sleep(ms(39_999)).await;
    assert_eq!(budget.available(), 1);
    sleep(ms(1_000_000)).await;
    assert_eq!([retries_allowed(&budget).await, retries_allowed(&budget).await], [3, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_slow_success_counts_when_it_ends() {
    static BUDGET: Budget = Budget::new().reserve(0).percent(100);
    let slow = OK.after(15_000);
    let _ = tokio::join!(
        async { play!([slow], budget = BUDGET) },
        async { play!([slow], budget = BUDGET, timeout = "1m") },
        async { play!([slow], budget = BUDGET, breaker) },
        async { play!([slow], budget = BUDGET, hedge = "1m") },
        async { play!([slow], budget = BUDGET, hedge = "30s", timeout = "1m") },
    );
    assert_eq!(BUDGET.available(), 5);
}

#[tokio::test(start_paused = true)]
async fn a_call_pays_for_its_first_five_retries_only() {
    static BUDGET: Budget = Budget::new().reserve(7);
    assert_eq!(play!([BLIP], max = 50, base = "0s", budget = BUDGET).1.calls(), 51);
    assert_eq!(BUDGET.available(), 2);
}

#[tokio::test(start_paused = true)]
async fn budget_false_and_max_unlimited_have_none_unless_one_is_named() {
    let mut calls = [0; 3];
    for _ in 0..600 {
        calls[0] += play!([BLIP, OK], base = "0s", budget = false).1.calls();
        calls[1] += play!([BLIP, OK], base = "0s", max = unlimited).1.calls();
        calls[2] += play!([BLIP, OK], base = "0s", max = unlimited, budget).1.calls();
    }
    // The reserve, and a tenth of the 555 successes.
    assert_eq!(calls, [1200, 1200, 600 + 500 + 55]);
}

#[tokio::test(start_paused = true)]
async fn every_way_of_naming_a_budget_shares_it_between_calls() {
    const fn one_retry() -> Budget {
        Budget::new().reserve(1)
    }
    static PLAIN: Budget = one_retry();
    static BORROWED: Budget = one_retry();
    static LAZY: std::sync::LazyLock<Budget> = std::sync::LazyLock::new(one_retry);
    struct Client {
        field: Budget,
        shared: Arc<Budget>,
        cloned: Arc<Budget>,
        listed: Vec<Budget>,
    }
    impl Client {
        async fn answers(&self) -> Vec<Answer> {
            macro_rules! each {
                ($($budget:expr),*) => {
                    vec![$({
                        let script = Script::new([BLIP, OK]);
                        retry_runtime::retrying!(budget = $budget, base = "0s", idempotent, async { script.call().await }).await
                    }),*]
                };
            }
            each!(
                PLAIN,
                &BORROWED,
                LAZY,
                self.field,
                self.shared,
                self.cloned.clone(),
                self.listed.first().unwrap(),
                Budget::new().reserve(1),
                &Budget::default().reserve(1),
                Arc::new(one_retry())
            )
        }
    }
    let (shared, cloned) = (Arc::new(one_retry()), Arc::new(one_retry()));
    let client = Client { field: one_retry(), shared, cloned, listed: vec![one_retry()] };
    assert_eq!(client.answers().await, vec![Ok(2); 10]);
    assert_eq!(client.answers().await, vec![Err(Fault::Reply(Class::Transient, 1)); 10]);
    assert_eq!(client.cloned.available(), 0);
}

#[tokio::test(start_paused = true)]
async fn zero_durations_are_raised_to_the_least() {
    let budget = Budget::new().reserve(1).percent(100).window(ms(0)).refill_every(ms(0));
    succeed(&budget, 1).await;
    sleep(ms(9)).await;
    assert_eq!(budget.available(), 2);
    sleep(ms(1)).await;
    assert_eq!(budget.available(), 1);
}

#[tokio::test(start_paused = true)]
async fn one_function_keeps_shared_arcs_apart() {
    #[retry(budget = budget, max = 1, idempotent)]
    async fn fail_through(budget: Arc<Budget>) -> Answer {
        Script::new([BLIP]).call().await
    }
    let budgets = [1, 5].map(|reserve| Arc::new(Budget::new().reserve(reserve)));
    for budget in &budgets {
        fail_through(Arc::clone(budget)).await.unwrap_err();
    }
    assert_eq!(budgets.map(|budget| budget.available()), [0, 4]);
}

#[tokio::test(start_paused = true)]
async fn successes_a_millisecond_apart_expire_a_millisecond_apart() {
    let budget = Budget::new().reserve(0).percent(100).window(ms(10));
    let mut available = Vec::new();
    for milli in 0..13 {
        succeed(&budget, if milli < 3 { 1 } else { 0 }).await;
        available.push(budget.available());
        sleep(ms(1)).await;
    }
    assert_eq!(available, [1, 2, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1, 0]);
}
