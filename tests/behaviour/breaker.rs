use std::sync::Arc;
use std::time::Duration;

use retry_runtime::BreakerState::{Closed, HalfOpen, Open};
use retry_runtime::test_util::TestScope;
use retry_runtime::{Breaker, Class, Deadline, Interrupted, Policy, retry};
use tokio::time::{sleep, timeout};

use crate::script::*;

#[retry(breaker = breaker, policy = policy, deadline_from = deadline, max = 0, idempotent)]
async fn limited(
    breaker: &Breaker,
    step: Step,
    policy: Policy,
    deadline: Option<Deadline>,
) -> Answer {
    Script::new([step]).call().await
}

async fn call(breaker: &Breaker, step: Step) -> Answer {
    limited(breaker, step, Policy::new(), None).await
}

async fn repeat(breaker: &Breaker, steps: &[Step], times: u32) {
    for step in (0..times).flat_map(|_| steps) {
        let _ = call(breaker, *step).await;
    }
}

fn is_refused(answer: &Answer) -> bool {
    matches!(answer, Err(Fault::Interrupted(Interrupted::CircuitOpen { attempts: 0, .. })))
}

async fn half_open(breaker: Breaker) -> Arc<Breaker> {
    repeat(&breaker, &[BLIP], 20).await;
    sleep(ms(6000)).await;
    assert_eq!(breaker.state(), HalfOpen);
    Arc::new(breaker)
}

/// Starts calls that go on in the background.
async fn start(
    breaker: &Arc<Breaker>,
    step: Step,
    count: usize,
) -> Vec<tokio::task::JoinHandle<Answer>> {
    let spawn = |breaker: Arc<Breaker>| tokio::spawn(async move { call(&breaker, step).await });
    let tasks = vec![Arc::clone(breaker); count].into_iter().map(spawn).collect();
    sleep(ms(1)).await;
    tasks
}

#[tokio::test(start_paused = true)]
async fn it_opens_when_half_of_twenty_attempts_failed() {
    let breaker = Breaker::new();
    repeat(&breaker, &[OK, BLIP], 9).await;
    repeat(&breaker, &[REFUSE], 1).await;
    assert_eq!(breaker.state(), Closed);
    repeat(&breaker, &[hint(ms(1))], 1).await;
    assert_eq!(format!("{breaker:?}"), "Breaker { state: Open, .. }");
    assert_eq!(
        interruption(call(&breaker, OK).await).to_string(),
        "circuit breaker is open (no attempt started)"
    );

    let breaker = Breaker::new();
    repeat(&breaker, &[OK], 1).await;
    repeat(&breaker, &[OK, fail(Class::Exhausted)], 100).await;
    assert_eq!(breaker.state(), Closed);
    repeat(&breaker, &[fail(Class::Exhausted)], 1).await;
    assert_eq!(breaker.state(), Open);
}

#[tokio::test(start_paused = true)]
async fn the_rate_its_minimum_and_its_window_can_be_set() {
    let breaker = Breaker::new().failure_percent(25).min_attempts(4).window(ms(1000));
    repeat(&breaker, &[OK], 100).await;
    sleep(ms(1000)).await;
    repeat(&breaker, &[OK, OK, OK, BLIP], 1).await;
    assert_eq!(breaker.state(), Open);

    let breaker = Breaker::new().failure_percent(500);
    repeat(&breaker, &[BLIP], 20).await;
    assert_eq!(breaker.state(), Open);
}

#[tokio::test(start_paused = true)]
async fn five_failures_in_a_row_open_it_only_when_they_span_two_seconds() {
    for (gap, failures, state) in [(500, 5, Open), (499, 5, Closed), (60_000, 4, Closed)] {
        let breaker = Breaker::new();
        sleep(ms(7000)).await;
        repeat(&breaker, &[BLIP.after(gap), OK], 3).await;
        repeat(&breaker, &[BLIP.after(gap)], failures).await;
        assert_eq!(breaker.state(), state, "{failures} failures {gap} ms apart");
    }
    let breaker = Breaker::new().consecutive_failures(3);
    repeat(&breaker, &[BLIP, BLIP, REFUSE, BLIP, BLIP], 1).await;
    assert_eq!(breaker.state(), Closed);
    repeat(&breaker, &[BLIP], 1).await;
    assert_eq!(breaker.state(), Open);
}

#[tokio::test(start_paused = true)]
async fn a_bare_breaker_opens_for_a_sequential_caller_whose_attempts_hang() {
    let mut calls = Vec::new();
    for _ in 0..3 {
        let (answer, script) = play!([HANG], attempt_timeout = "2s", breaker);
        calls.push((script.calls(), is_refused(&answer)));
    }
    assert_eq!(calls, [(4, false), (1, false), (0, true)]);
}

#[tokio::test(start_paused = true)]
async fn it_opens_for_callers_whose_200_ms_deadlines_all_expire() {
    let (given, inherited) = (Breaker::new(), Breaker::new());
    for _ in 0..11 {
        assert_eq!((given.state(), inherited.state()), (Closed, Closed));
        let deadline = Deadline::after(ms(200));
        let _ = tokio::join!(
            limited(&given, HANG, Policy::new(), Some(deadline)),
            deadline.scope(call(&inherited, HANG))
        );
    }
    assert_eq!((given.state(), inherited.state()), (Open, Open));
}

#[tokio::test(start_paused = true)]
async fn impatient_callers_cannot_open_it_for_everyone() {
    let breaker = Breaker::new().consecutive_failures(1);
    let soon = || Deadline::after(ms(99));
    limited(&breaker, HANG, Policy::new().timeout(ms(9000)), Some(soon())).await.unwrap_err();
    soon().scope(call(&breaker, HANG)).await.unwrap_err();
    call(&breaker, fail(Class::DeadlineExceeded).after(99)).await.unwrap_err();
    // Dropped before its deadline, which says nothing of the dependency.
    timeout(ms(500), Deadline::after(ms(501)).scope(call(&breaker, HANG))).await.unwrap_err();
    assert_eq!(breaker.state(), Closed);

    let breaker = Breaker::new();
    for _ in 0..100 {
        for _ in 0..4 {
            limited(&breaker, HANG, Policy::new(), Some(Deadline::after(ms(100))))
                .await
                .unwrap_err();
        }
        call(&breaker, OK).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_cut_by_the_functions_own_limit_is_a_failure_however_short() {
    for policy in [Policy::new().timeout(ms(20)), Policy::new().attempt_timeout(ms(20))] {
        for step in [HANG, fail(Class::DeadlineExceeded).after(15)] {
            let breaker = Breaker::new().min_attempts(1);
            limited(&breaker, step, policy, Some(Deadline::after(ms(9000)))).await.unwrap_err();
            assert_eq!(breaker.state(), Open);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_open_breaker_ends_retries_with_the_last_error_or_refuses_the_next() {
    let (answer, script) =
        play!([BLIP], breaker = Breaker::new().consecutive_failures(2), jitter = "none");
    assert_eq!((answer, script.now()), (Err(Fault::Reply(Class::Transient, 2)), 100));

    static SHARED: Breaker = Breaker::new().consecutive_failures(2);
    let ((answer, _), _) =
        tokio::join!(async { play!([BLIP], breaker = SHARED) }, call(&SHARED, BLIP));
    assert_eq!(
        interruption(answer).to_string(),
        "circuit breaker is open (1 attempt started); last error: reply 1 was Transient"
    );
}

#[tokio::test(start_paused = true)]
async fn the_cool_off_is_five_seconds_plus_up_to_a_fifth() {
    let breakers: Vec<_> = (0..100).map(|_| Breaker::new().consecutive_failures(1)).collect();
    let scope = TestScope::new().seed(3);
    for breaker in &breakers {
        scope.run(call(breaker, BLIP)).await.unwrap_err();
    }
    for (wait, expected) in [(4999, 100..=100), (501, 35..=65), (500, 0..=0)] {
        sleep(ms(wait)).await;
        let open = breakers.iter().filter(|breaker| breaker.state() == Open).count();
        assert!(expected.contains(&open), "{open} open");
    }
}

#[tokio::test(start_paused = true)]
async fn only_three_of_the_waiting_callers_probe_and_three_successes_close_it() {
    let breaker = half_open(Breaker::new()).await;
    let tasks = start(&breaker, OK.after(50), 100).await;
    assert_eq!(tasks.iter().filter(|task| !task.is_finished()).count(), 3);
    sleep(ms(100)).await;
    assert_eq!(breaker.state(), Closed);
    // The failures that opened it are forgotten.
    repeat(&breaker, &[BLIP], 19).await;
    assert_eq!(breaker.state(), Closed);
}

#[tokio::test(start_paused = true)]
async fn one_failed_probe_reopens_it() {
    let breaker = half_open(Breaker::new()).await;
    repeat(&breaker, &[OK, OK], 1).await;
    assert_eq!(breaker.state(), HalfOpen);
    repeat(&breaker, &[BLIP], 1).await;
    assert_eq!(breaker.state(), Open);
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_ends_in_a_permanent_error_is_a_success() {
    for (probes, needed) in [(0, 1), (2, 2)] {
        let breaker = half_open(Breaker::new().probes(probes)).await;
        repeat(&breaker, &[REFUSE], needed).await;
        assert_eq!(breaker.state(), Closed);
    }
}

#[tokio::test(start_paused = true)]
async fn a_dropped_cut_or_panicking_probe_frees_its_slot() {
    #[retry(breaker = breaker, idempotent)]
    async fn explode(breaker: Arc<Breaker>) -> Answer {
        panic!("on purpose")
    }
    let breaker = half_open(Breaker::new().probes(1)).await;
    timeout(ms(10), call(&breaker, HANG)).await.unwrap_err();
    assert!(!is_refused(
        &limited(&breaker, HANG, Policy::new(), Some(Deadline::after(ms(10)))).await
    ));
    assert!(tokio::spawn(explode(Arc::clone(&breaker))).await.unwrap_err().is_panic());
    assert_eq!((call(&breaker, OK).await, breaker.state()), (Ok(1), Closed));
}

#[tokio::test(start_paused = true)]
async fn dropping_one_probe_frees_only_its_own_slot() {
    let breaker = half_open(Breaker::new()).await;
    start(&breaker, HANG, 3).await[1].abort();
    sleep(ms(1)).await;
    let tasks = start(&breaker, HANG, 3).await;
    assert_eq!(tasks.iter().filter(|task| !task.is_finished()).count(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_hung_probe_loses_its_slot_after_a_cool_off() {
    let breaker = half_open(Breaker::new()).await;
    let _hung = start(&breaker, HANG, 3).await;
    sleep(ms(4998)).await;
    assert!(is_refused(&call(&breaker, OK).await));
    sleep(ms(1)).await;
    repeat(&breaker, &[OK], 3).await;
    assert_eq!(breaker.state(), Closed);
}

#[tokio::test(start_paused = true)]
async fn probes_slower_than_the_cool_off_still_close_it() {
    let breaker = half_open(Breaker::new()).await;
    repeat(&breaker, &[OK.after(30_000)], 3).await;
    assert_eq!(breaker.state(), Closed);
}

#[tokio::test(start_paused = true)]
async fn late_results_from_an_earlier_state_are_ignored() {
    let breaker = Arc::new(Breaker::new().consecutive_failures(2));
    let _early =
        [start(&breaker, OK.after(7000), 5).await, start(&breaker, BLIP.after(9000), 5).await];
    let _ends_a_streak = start(&breaker, OK.after(11_000), 1).await;
    repeat(&breaker, &[BLIP], 2).await;
    sleep(ms(8000)).await;
    assert_eq!(breaker.state(), HalfOpen);
    repeat(&breaker, &[OK], 3).await;
    sleep(ms(2000)).await;
    assert_eq!(breaker.state(), Closed);
    repeat(&breaker, &[BLIP, BLIP.after(2000)], 1).await;
    assert_eq!(breaker.state(), Open);
}

#[tokio::test(start_paused = true)]
async fn the_window_slides_past_a_hundred_thousand_successes() {
    let breaker = Breaker::new();
    repeat(&breaker, &[OK], 100_000).await;
    sleep(ms(10_000)).await;
    repeat(&breaker, &[BLIP], 20).await;
    assert_eq!(breaker.state(), Open);
}

#[tokio::test(start_paused = true)]
async fn slow_successes_outweigh_the_failures_among_them() {
    let breaker = Arc::new(Breaker::new());
    let slow = |step: Step| {
        let breaker = Arc::clone(&breaker);
        async move { limited(&breaker, step, Policy::new().timeout(ms(60_000)), None).await }
    };
    together(
        [vec![OK.after(15_000); 70], vec![BLIP.after(15_001); 30]].concat().into_iter().map(slow),
    )
    .await;
    assert_eq!(breaker.state(), Closed);
}

#[tokio::test(start_paused = true)]
async fn a_huge_cool_off_does_not_panic() {
    let breaker = Breaker::new().cool_off(Duration::MAX).consecutive_failures(1);
    repeat(&breaker, &[BLIP], 1).await;
    sleep(Duration::from_secs(365 * 24 * 3600)).await;
    assert!(is_refused(&call(&breaker, OK).await));
}

#[tokio::test(start_paused = true)]
async fn a_breaker_built_inline_or_in_a_fresh_arc_still_protects() {
    let mut refused = Vec::new();
    for _ in 0..2 {
        refused.push([
            is_refused(&play!([BLIP], breaker = Breaker::new().consecutive_failures(1)).0),
            is_refused(
                &play!([BLIP], breaker = Arc::new(Breaker::new().consecutive_failures(1))).0,
            ),
        ]);
    }
    assert_eq!(refused, [[false; 2], [true; 2]]);
}

#[tokio::test(start_paused = true)]
async fn a_probe_covers_the_calls_that_it_makes_through_the_same_breaker_and_no_other() {
    #[retry(breaker = outer, max = 0, idempotent)]
    async fn nested(outer: &Breaker, inner: &Breaker, step: Step) -> Answer {
        sleep(ms(5)).await;
        call(inner, step).await
    }
    let shared = half_open(Breaker::new().probes(1)).await;
    let (probe, sibling) =
        tokio::join!(biased; nested(&shared, &shared, OK.after(5)), call(&shared, OK));
    assert_eq!((probe, is_refused(&sibling), shared.state()), (Ok(1), true, Closed));

    let (outer, full) = tokio::join!(half_open(Breaker::new()), half_open(Breaker::new()));
    let _hung = start(&full, HANG, 3).await;
    assert!(is_refused(&nested(&outer, &full, OK).await));

    let reopened = half_open(Breaker::new()).await;
    let (probe, _) = tokio::join!(nested(&reopened, &reopened, OK), call(&reopened, BLIP.after(1)));
    assert!(is_refused(&probe));
}

#[tokio::test(start_paused = true)]
async fn a_probe_from_an_earlier_round_does_not_reopen_it() {
    static BREAKER: Breaker = Breaker::new().consecutive_failures(1);
    let fail_after = async |millis| play!([BLIP.after(millis)], max = 0, breaker = BREAKER).0;
    fail_after(0).await.unwrap_err();
    sleep(ms(6001)).await;
    let (slow, _quick) = tokio::join!(fail_after(7000), fail_after(1));
    assert_eq!(slow, Err(Fault::Reply(Class::Transient, 1)));
    assert_eq!(BREAKER.state(), HalfOpen);
}
