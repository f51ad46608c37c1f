use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rand::prelude::*;
use retry_runtime::{
    Breaker, BreakerState, Budget, Class, Failure, Interrupted, Policy, retry, retrying,
};
use tokio::time::{Instant, sleep};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn the_first_success_wins_and_drops_the_rest() {
    let (script, held) = (Script::new([HANG, OK.after(120), HANG]), Arc::new(()));
    let call = retrying!(hedge = "50ms", idempotent, async {
        let _held = Arc::clone(&held);
        script.call().await
    });
    assert_eq!((call.await, Arc::strong_count(&held)), (Ok(2), 1));
    assert_eq!((script.starts(), script.now()), (vec![0, 50, 100, 150], 170));
    assert_eq!(play!([OK.after(49)], hedge = "50ms").1.calls(), 1);
    assert_eq!(play!([OK.after(70), HANG], hedge = "50ms").0, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn hedges_and_retries_together_count_against_max() {
    let (answer, script) = play!([BLIP.after(70)], max = 2, hedge = "50ms", jitter = "none");
    assert_eq!(
        (answer, script.starts()),
        (Err(Fault::Reply(Class::Transient, 3)), vec![0, 50, 100])
    );
}

#[tokio::test(start_paused = true)]
async fn a_hedges_error_does_not_cancel_the_original() {
    let (answer, script) = play!([OK.after(900), REFUSE], hedge = "50ms");
    assert_eq!((answer, script.calls()), (Ok(1), 2));
    let (answer, script) = play!([OK.after(900), BLIP], hedge = "50ms");
    assert_eq!((answer, script.starts()), (Ok(1), vec![0, 50, 100, 150]));
    assert_eq!(play!([REFUSE.after(60), OK.after(900)], hedge = "50ms").0, Ok(2));
}

#[tokio::test(start_paused = true)]
async fn with_nothing_pending_a_transient_error_is_retried_and_hedged_again() {
    let steps = [BLIP.after(80), REFUSE, HANG, OK];
    let (answer, script) = play!(steps, hedge = "50ms", jitter = "none");
    assert_eq!((answer, script.starts()), (Ok(4), vec![0, 50, 280, 330]));
    assert_eq!(play!([BLIP, OK], hedge = "50ms", jitter = "none").1.starts(), [0, 100]);
}

#[tokio::test(start_paused = true)]
async fn a_hedges_hint_or_exhaustion_still_binds_the_retry() {
    for (original, retry_at) in [(BLIP, 1250), (hint(ms(5)), 1250), (hint(ms(2000)), 2280)] {
        let (_, script) =
            play!([original.after(80), hint(ms(1000)), OK], hedge = "50ms", jitter = "none");
        assert_eq!(script.starts(), [0, 50, retry_at]);
    }
    assert_eq!(play!([BLIP.after(200), fail(Class::Exhausted), OK], hedge = "50ms").1.calls(), 2);
}

#[tokio::test(start_paused = true)]
async fn each_attempt_has_its_own_timeout_and_the_deadline_cuts_all() {
    let (answer, script) = play!([HANG], max = 1, hedge = "50ms", attempt_timeout = "1s");
    assert!(matches!(interruption(answer), Interrupted::AttemptTimedOut { attempts: 2, .. }));
    assert_eq!(script.now(), 1050);

    let (answer, script) = play!([HANG], hedge = "50ms", timeout = "105ms");
    assert!(matches!(interruption(answer), Interrupted::DeadlineExceeded { attempts: 2, .. }));
    assert_eq!(script.now(), 105);
    assert_eq!(play!([OK], hedge = "50ms", deadline_from = Instant::now()).1.calls(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_hedge_that_the_budget_refuses_never_leaves_the_call_hanging() {
    static EMPTY: Budget = Budget::new().reserve(0).percent(0);
    assert_eq!(play!([OK.after(900)], hedge = "50ms", budget = EMPTY).1.starts(), [0]);
    let (answer, script) = play!([BLIP.after(900)], hedge = "50ms", budget = EMPTY);
    assert_eq!((answer, script.now()), (Err(Fault::Reply(Class::Transient, 1)), 900));
    assert_eq!(play!([HANG], hedge = "50ms", timeout = "1s", budget = EMPTY).1.now(), 1000);
}

#[tokio::test(start_paused = true)]
async fn an_attempt_whose_inner_call_is_retrying_is_not_hedged() {
    let script = Script::new([BLIP, OK.after(900)]);
    let call = retrying!(hedge = "50ms", idempotent, async {
        retrying!(idempotent, async { script.call().await }).await
    });
    assert_eq!((call.await, script.calls()), (Ok(2), 2));
}

#[tokio::test(start_paused = true)]
async fn a_hedge_needs_the_breakers_leave_and_the_winner_reports_to_it() {
    static BREAKER: Breaker = Breaker::new().consecutive_failures(1).probes(2);
    play!([BLIP], breaker = BREAKER).0.unwrap_err();
    sleep(ms(6000)).await;
    for state in [BreakerState::HalfOpen, BreakerState::Closed] {
        let (answer, script) = play!([HANG, OK.after(900)], hedge = "50ms", breaker = BREAKER);
        assert_eq!((answer, script.calls(), BREAKER.state()), (Ok(2), 2, state));
    }
}

#[tokio::test(start_paused = true)]
async fn an_unfinished_value_ends_the_race_and_the_poll_goes_on() {
    let (answer, script) = play!([HANG, OK], hedge = "50ms", until = |n| *n == 3, jitter = "none");
    assert_eq!((answer, script.starts()), (Ok(3), vec![0, 50, 250]));
    let steps = [OK.after(60), OK.after(20), OK];
    let (answer, script) = play!(steps, hedge = "50ms", until = |n| *n > 1, jitter = "none");
    assert_eq!((answer, script.starts()), (Ok(3), vec![0, 50, 260]));
}

#[tokio::test(start_paused = true)]
async fn every_hedge_gets_fresh_arguments_and_all_errors_keeps_every_error() {
    #[retry(max = 2, hedge = "50ms", when = |_| true, all_errors, idempotent)]
    async fn call(mut name: String) -> Result<(), Failure<String>> {
        name.push_str(&retry_runtime::current_attempt().unwrap().to_string());
        sleep(ms(500)).await;
        Err(name)
    }
    let failure = call("n".into()).await.unwrap_err();
    assert_eq!(failure.elapsed(), ms(600));
    assert_eq!(failure.errors(), ["n1", "n2", "n3"]);
}

#[tokio::test(start_paused = true)]
async fn a_policy_hedges_only_a_function_that_says_so() {
    const POLICY: Policy = Policy::new().hedge(ms(50));
    assert_eq!(play!([OK.after(70), HANG], policy = POLICY, hedge).1.calls(), 2);
    assert_eq!(play!([OK.after(70), HANG], policy = POLICY).1.calls(), 1);
    assert_eq!(play!([OK.after(70), HANG], policy = Policy::new(), hedge).1.calls(), 1);
    assert_eq!(play!([HANG], policy = POLICY.unlimited(), timeout = "9s", hedge).1.calls(), 17);
}

/// The p99 in milliseconds, and the attempts per call, of 1,000 calls a second.
async fn measure(policy: Policy, slow_share: f64, millis: u64) -> (u128, f64) {
    #[retry(policy = policy, hedge, budget = load.1, idempotent)]
    async fn call(
        policy: Policy,
        seed: u64,
        slow_share: f64,
        load: &(AtomicU32, Budget),
    ) -> Answer {
        let attempt = u64::from(retry_runtime::current_attempt().unwrap());
        load.0.fetch_add(1, Relaxed);
        let is_slow = StdRng::seed_from_u64(seed * 8 + attempt).random_bool(slow_share);
        sleep(ms(if is_slow { 200 } else { 10 })).await;
        Ok(0)
    }
    let (load, mut seed) = (Arc::new((AtomicU32::new(0), Budget::new())), 0);
    let mut latencies = at_rate(1, millis, || {
        let (load, start) = (Arc::clone(&load), Instant::now());
        seed += 1;
        async move {
            call(policy, seed, slow_share, &load)
                .await
                .map(|_| start.elapsed().as_millis())
                .unwrap()
        }
    })
    .await;
    latencies.sort_unstable();
    (latencies[latencies.len() * 99 / 100], f64::from(load.0.load(Relaxed)) / millis as f64)
}

#[tokio::test(start_paused = true)]
async fn hedging_cuts_p99_fivefold_for_a_tenth_more_load() {
    let (plain, _) = measure(Policy::new(), 0.05, 5000).await;
    let (hedged, load) = measure(Policy::new().hedge(ms(15)), 0.05, 5000).await;
    println!("p99 {plain} ms -> {hedged} ms at {load} attempts a call");
    assert!(hedged * 5 <= plain && load <= 1.10);
}

#[tokio::test(start_paused = true)]
async fn when_everything_is_slow_the_budget_holds_the_extra_load_to_about_a_tenth() {
    let (_, load) = measure(Policy::new().hedge(ms(15)), 1.0, 40_000).await;
    println!("{load} attempts a call");
    assert!((1.09..=1.12).contains(&load));
}

#[tokio::test(start_paused = true)]
async fn calls_inside_a_hedge_do_not_retry_so_the_layers_add_and_do_not_multiply() {
    let script = Script::new([BLIP.after(100)]);
    let leaf = async || retrying!(idempotent, async { script.call().await }).await;
    let middle = async || retrying!(idempotent, async { leaf().await }).await;
    retrying!(hedge = "15ms", idempotent, async { middle().await }).await.unwrap_err();
    assert_eq!(script.calls(), 4 + 3);
}

#[tokio::test(start_paused = true)]
async fn a_call_inside_a_hedge_of_a_hedge_makes_one_attempt() {
    let script = Script::new([BLIP]);
    let only_in_hedge = async || {
        if retry_runtime::current_attempt() == Some(1) {
            sleep(ms(60_000)).await;
        }
    };
    let outer = retrying!(max = 1, hedge = "15ms", idempotent, async {
        only_in_hedge().await;
        retrying!(max = 1, hedge = "15ms", retry_nested, idempotent, async {
            only_in_hedge().await;
            retrying!(idempotent, async { script.call().await }).await
        })
        .await
    });
    tokio::time::timeout(ms(10_000), outer).await.unwrap_err();
    assert_eq!(script.starts(), [30]);
}

#[tokio::test(start_paused = true)]
async fn polls_and_supervisors_go_on_inside_a_hedge() {
    let call = retrying!(max = 1, hedge = "15ms", idempotent, async {
        if retry_runtime::current_attempt() == Some(1) {
            return Script::new([HANG]).call().await;
        }
        Ok(play!([OK], until = |n| *n == 3).0? + play!([BLIP, OK], max = unlimited).0?)
    });
    assert_eq!(tokio::time::timeout(ms(60_000), call).await, Ok(Ok(3 + 2)));
}

#[tokio::test(start_paused = true)]
async fn an_original_that_lost_to_an_unfinished_hedge_frees_its_probe_slot_at_once() {
    let breaker = Breaker::new().consecutive_failures(1).probes(2);
    let call = async |step| {
        let script = Script::new([step]);
        retrying!(breaker = breaker, max = 0, idempotent, async { script.call().await }).await
    };
    call(BLIP).await.unwrap_err();
    sleep(ms(7000)).await;

    let script = Script::new([HANG, OK]);
    let poll = retrying!(
        breaker = breaker,
        hedge = "50ms",
        base = "2s",
        jitter = "none",
        until = |&n| n > 2,
        idempotent,
        async { script.call().await }
    );
    let meanwhile = async {
        sleep(ms(500)).await;
        tokio::join!(call(OK.after(10)), call(OK.after(10)))
    };
    assert_eq!(tokio::join!(poll, meanwhile), (Ok(3), (Ok(1), Ok(1))));
}
