use retry_runtime::test_util::TestScope;
use retry_runtime::{Breaker, Budget, Class, retry};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn skipped_waits_take_no_time_but_count_against_the_limits() {
    let scope = TestScope::new().skip_waits();
    let (answer, script) =
        scope.run(async { play!([hint(ms(60_000)), BLIP, OK], base = "1h") }).await;
    assert_eq!((answer, script.now()), (Ok(3), 0));

    let patient = async || play!([BLIP], max = unlimited, retry_for = "1m", jitter = "none").1;
    let limited = async || play!([BLIP], max = 99, timeout = "5s", jitter = "none").1;
    assert_eq!(scope.run(patient()).await.calls(), patient().await.calls());
    assert_eq!(scope.run(limited()).await.calls(), limited().await.calls());
}

#[tokio::test(start_paused = true)]
async fn max_attempts_only_lowers_the_limit_and_ends_endless_loops() {
    let scope = TestScope::new().max_attempts(2);
    assert_eq!(scope.run(async { play!([BLIP], max = 9) }).await.1.calls(), 2);
    assert_eq!(scope.run(async { play!([BLIP], max = 0) }).await.1.calls(), 1);
    let endless =
        async { play!([fail(Class::Exhausted).after(5)], max = unlimited, reset_after = "1ms") };
    assert_eq!(scope.run(endless).await.1.calls(), 2);
    assert_eq!(TestScope::new().max_attempts(0).run(async { play!([BLIP]) }).await.1.calls(), 1);
    assert_eq!(format!("{scope:?}"), "TestScope { skip_waits: false, max_attempts: Some(2), .. }");
}

#[tokio::test(start_paused = true)]
async fn a_seed_repeats_the_jitter() {
    let waits = async |seed| {
        TestScope::new().seed(seed).run(async { play!([BLIP], max = 6) }).await.1.waits()
    };
    assert_eq!(waits(1).await, waits(1).await);
    assert_ne!(waits(1).await, waits(2).await);
}

#[tokio::test(start_paused = true)]
async fn each_scope_has_a_functions_own_budget_and_breaker_to_itself() {
    let calls = async || {
        let budgeted = play!([BLIP], base = "0s", budget = Budget::new().reserve(2)).1;
        let guarded =
            play!([BLIP], base = "0s", breaker = Breaker::new().consecutive_failures(2)).1;
        (budgeted.calls(), guarded.calls())
    };
    let (first, second) = (TestScope::new(), TestScope::new());
    assert_eq!([calls().await, calls().await], [(3, 2), (1, 0)]);
    assert_eq!([first.run(calls()).await, first.run(calls()).await], [(3, 2), (1, 0)]);
    assert_eq!(second.run(calls()).await, (3, 2));
}

#[tokio::test(start_paused = true)]
async fn the_default_budget_is_fresh_in_a_scope_and_a_named_one_stays_shared() {
    let calls = async || play!([BLIP], base = "0s").1.calls();
    while calls().await > 1 {}
    assert_eq!(TestScope::new().run(calls()).await, 4);

    static NAMED: Budget = Budget::new();
    TestScope::new().run(async { play!([BLIP], base = "0s", budget = NAMED) }).await.0.unwrap_err();
    assert_eq!(NAMED.available(), 497);
}

#[tokio::test(start_paused = true)]
async fn scopes_that_run_side_by_side_see_only_their_own_settings() {
    let calls = async || play!([BLIP.after(5)], max = 9).1.calls();
    let [two, five] = [2, 5].map(|attempts| TestScope::new().max_attempts(attempts).run(calls()));
    assert_eq!(tokio::join!(two, five, calls()), (2, 5, 10));
}

#[test]
fn blocking_code_can_skip_its_waits() {
    #[retry(blocking, base = "1h", jitter = "none", when = |_| true, idempotent)]
    fn hopeless() -> Result<(), Option<u32>> {
        Err(retry_runtime::current_attempt())
    }
    assert_eq!(TestScope::new().skip_waits().run_blocking(hopeless), Err(Some(4)));
}
