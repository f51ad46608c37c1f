//! Reconnect loops, start-up waits, polls and transfers.

use retry_runtime::{Breaker, BreakerState, Budget, Class, Deadline, retry, retrying};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn a_connection_loop_is_back_to_its_first_delay_after_30_s_of_health() {
    let steps = [BLIP, BLIP, BLIP.after(29_999), BLIP.after(30_000), fail(Class::Exhausted), OK];
    let (answer, script) = play!(steps, max = unlimited, reset_after = "30s", jitter = "none");
    assert_eq!((answer, script.waits()), (Ok(6), vec![100, 200, 29_999 + 400, 30_000 + 100, 200]));
}

#[tokio::test(start_paused = true)]
async fn reset_after_starts_the_count_and_the_payments_afresh() {
    static BUDGET: Budget = Budget::new().refill_every(std::time::Duration::MAX);
    let steps = [vec![BLIP; 6], vec![BLIP.after(1000), BLIP]].concat();
    assert_eq!(play!(steps, max = 6, reset_after = "1s", budget = BUDGET).1.calls(), 13);
    assert_eq!(BUDGET.available(), 490);
}

#[tokio::test(start_paused = true)]
async fn waiting_for_a_database_once_a_second_for_a_minute() {
    let wait = async |steps: &[Step]| {
        play!(steps, max = unlimited, base = "1s", factor = 1, jitter = "none", retry_for = "1m")
    };
    assert_eq!(wait(&[BLIP, BLIP, OK]).await.1.starts(), [0, 1000, 2000]);
    let (answer, script) = wait(&[BLIP]).await;
    assert_eq!((answer, script.now()), (Err(Fault::Reply(Class::Transient, 61)), 59_990));
    assert_eq!(script.waits()[..59], [1000; 59]);
    assert_eq!(wait(&[REFUSE]).await.1.calls(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_poll_goes_on_until_done_or_the_deadline_and_touches_no_budget_or_breaker() {
    static BUDGET: Budget = Budget::new().reserve(1).percent(100);
    static BREAKER: Breaker = Breaker::new().consecutive_failures(1);
    #[retry(
        until = |polls| *polls >= needed, max = unlimited, base = "1s", factor = 1, jitter = "none",
        deadline_from = deadline, budget = BUDGET, breaker = BREAKER, idempotent,
    )]
    async fn poll(script: &Script, needed: usize, deadline: Deadline) -> Answer {
        script.call().await
    }
    let script = Script::new([OK]);
    assert_eq!(
        (poll(&script, 99, Deadline::after(ms(30_000))).await, script.now()),
        (Ok(31), 29_990)
    );
    assert_eq!((BUDGET.available(), BREAKER.state()), (1, BreakerState::Closed));
    assert_eq!(poll(&Script::new([OK]), 4, Deadline::after(ms(30_000))).await, Ok(4));
}

#[tokio::test(start_paused = true)]
async fn polls_count_against_max_and_their_errors_are_retried_and_paid_for() {
    assert_eq!(play!([OK], until = |_| false).0, Ok(4));
    assert_eq!(play!([OK, BLIP, OK], until = |n| *n > 2).0, Ok(3));
    let steps = [vec![OK; 8], vec![BLIP, OK]].concat();
    let (answer, _) = play!(steps, max = 20, until = |_| false, budget = Budget::new().reserve(0));
    assert_eq!(answer, Err(Fault::Reply(Class::Transient, 9)));

    let script = Script::new([OK]);
    let collected =
        retrying!(until = |_| false, all_errors, idempotent, async { script.call().await });
    assert_eq!(collected.await.unwrap(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_transfer_is_retried_for_10_s_and_never_dropped_in_flight() {
    // `()` has no `From<Interrupted>`.
    #[retry(max = unlimited, retry_for = "10s", jitter = "none", when = |_| true, idempotent)]
    async fn transfer(script: &Script) -> Result<usize, ()> {
        assert_eq!(Deadline::current(), None);
        script.call().await.map_err(drop)
    }
    let script = Script::new([BLIP.after(9000), OK.after(60_000)]);
    assert_eq!((transfer(&script).await, script.now()), (Ok(2), 69_100));
    let script = Script::new([BLIP.after(6000)]);
    assert_eq!((transfer(&script).await, script.starts()), (Err(()), vec![0, 6100]));
    assert_eq!(script.now(), 12_100);
}

#[tokio::test(start_paused = true)]
async fn the_last_poll_has_time_to_answer() {
    let (answer, script) = play!(
        [OK.after(50)],
        until = |_| false,
        max = unlimited,
        base = "1s",
        jitter = "none",
        timeout = "2s"
    );
    assert_eq!((answer, script.starts()), (Ok(3), vec![0, 1050, 1890]));
}

#[tokio::test(start_paused = true)]
async fn the_last_poll_has_time_to_answer_under_an_inherited_deadline() {
    let poll = async {
        play!([OK.after(50)], until = |_| false, max = unlimited, base = "1s", jitter = "none").0
    };
    assert_eq!(Deadline::after(ms(2000)).scope(poll).await, Ok(Ok(3)));
}
