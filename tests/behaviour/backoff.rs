use std::time::Duration;

use retry_runtime::test_util::TestScope;
use retry_runtime::{Class, Deadline, Jitter, Policy, retry};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn max_4_makes_five_attempts_and_returns_the_last_error_without_sleeping() {
    let (answer, script) = play!([BLIP], max = 4, jitter = "none");
    assert_eq!(answer, Err(Fault::Reply(Class::Transient, 5)));
    assert_eq!(script.starts(), [0, 100, 300, 700, 1500]);
    assert_eq!(script.now(), 1500);
}

#[tokio::test(start_paused = true)]
async fn the_default_is_three_retries_and_a_success_ends_them() {
    assert_eq!(play!([BLIP]).1.calls(), 4);
    assert_eq!(play!([BLIP, BLIP, OK, BLIP]).0, Ok(3));
}

#[tokio::test(start_paused = true)]
async fn a_permanent_error_or_max_0_makes_one_attempt() {
    for (answer, script) in
        [play!([REFUSE, OK], max = 4), play!([BLIP, OK], max = 0), play!([BLIP, OK], max = 1 - 2)]
    {
        assert!(matches!(answer, Err(Fault::Reply(_, 1))));
        assert_eq!((script.calls(), script.now()), (1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn waits_grow_by_the_factor_up_to_the_cap() {
    let (_, script) =
        play!([BLIP], max = 5, base = "1s", factor = 1.5, cap = "4s", jitter = "none");
    assert_eq!(script.waits(), [1000, 1500, 2250, 3375, 4000]);
    let (_, script) = play!([BLIP], max = 11, jitter = "none");
    assert_eq!(script.waits()[8..], [25_600, 30_000, 30_000]);
}

#[tokio::test(start_paused = true)]
async fn a_default_base_or_cap_gives_way_to_the_other() {
    assert_eq!(play!([BLIP], cap = "50ms", jitter = "none").1.waits(), [50; 3]);
    assert_eq!(play!([BLIP], base = "1m", jitter = "none").1.waits(), [60_000; 3]);
}

#[tokio::test(start_paused = true)]
async fn values_mean_the_same_however_they_are_written() {
    let scripts = [
        play!([BLIP], max = 2, base = "1.5s", factor = 2, jitter = "none").1,
        play!([BLIP], max = "2", base = " 1 Sec 500 MS ", factor = "2.0", jitter = " NONE",).1,
        play!([BLIP], max = 2u8, base = 1500ms, factor = 2f64, jitter = none).1,
        play!([BLIP], max = 2, base = "1500 milliseconds", jitter = Jitter::None).1,
        play!([BLIP], max = 1 + 1, base = ms(1500), factor = 1.0 + 1.0, jitter = None).1,
        play!([BLIP], policy = Policy::new().max(9).base(ms(1500)), max = 2, jitter = "none").1,
    ];
    for script in scripts {
        assert_eq!(script.waits(), [1500, 3000]);
    }
}

#[tokio::test(start_paused = true)]
async fn expressions_out_of_range_are_held_to_the_nearest_safe_value() {
    assert_eq!(play!([BLIP], factor = f64::NAN, jitter = "none").1.waits(), [100; 3]);
    assert_eq!(play!([BLIP], factor = 1.0 / 4.0, jitter = "none").1.waits(), [100; 3]);
    assert_eq!(play!([BLIP], base = ms(900), cap = ms(200), jitter = "none").1.waits(), [200; 3]);
    assert_eq!(play!([BLIP], factor = f64::INFINITY, base = Duration::ZERO).1.waits(), [0; 3]);
    assert_eq!(play!([BLIP, BLIP, OK], max = u64::MAX).0, Ok(3));
}

#[retry(policy = policy, deadline_from = deadline, budget = false, idempotent)]
async fn call(script: &Script, policy: Policy, deadline: Option<Deadline>) -> Answer {
    script.call().await
}

const JITTERS: [Jitter; 4] = [Jitter::Full, Jitter::Equal, Jitter::Decorrelated, Jitter::None];

#[tokio::test(start_paused = true)]
async fn thousands_of_retries_never_panic_or_wait_above_the_cap() {
    for jitter in JITTERS {
        let script = Script::new([BLIP]);
        let policy = Policy::new().max(2000).factor(10.0).cap(ms(7000)).jitter(jitter);
        assert_eq!(call(&script, policy, None).await, Err(Fault::Reply(Class::Transient, 2001)));
        let longest = script.waits().into_iter().max().unwrap();
        assert!((6900..=7000).contains(&longest), "{jitter:?} waited {longest} ms");
    }
}

/// The wait before retry `n` (from 0) of 400 callers that fail together.
async fn waits_of_a_crowd(policy: Policy, n: usize, deadline: Option<Deadline>) -> Vec<u64> {
    let scope = TestScope::new().seed(1);
    let caller = |_| {
        scope.run(async move {
            let script = Script::new([BLIP]);
            call(&script, policy.max(n as u32 + 1), deadline).await.unwrap_err();
            script.waits()[n]
        })
    };
    together((0..400).map(caller)).await
}

#[track_caller]
fn assert_spread_evenly(waits: &[u64], low: u64, high: u64) {
    let mut eighths = [0; 8];
    for &wait in waits {
        assert!((low..=high).contains(&wait), "{wait} is outside {low}..={high}");
        eighths[((wait - low).saturating_sub(1) * 8 / (high - low)) as usize] += 1;
    }
    assert!(eighths.iter().all(|count| (28..=72).contains(count)), "{eighths:?}");
}

#[tokio::test(start_paused = true)]
async fn a_crowd_spreads_evenly_over_each_jitters_window() {
    let policy = Policy::new().base(ms(800));
    assert_spread_evenly(&waits_of_a_crowd(policy, 0, None).await, 0, 800);
    assert_spread_evenly(&waits_of_a_crowd(policy.jitter(Jitter::Equal), 1, None).await, 800, 1600);
    assert_spread_evenly(
        &waits_of_a_crowd(policy.jitter(Jitter::Decorrelated), 0, None).await,
        800,
        2400,
    );
}

#[tokio::test(start_paused = true)]
async fn a_crowd_stays_spread_at_the_cap() {
    assert_spread_evenly(&waits_of_a_crowd(Policy::new().cap(ms(800)), 9, None).await, 0, 800);
}

#[tokio::test(start_paused = true)]
async fn a_crowd_stays_spread_near_a_shared_deadline() {
    for (jitter, low) in [(Jitter::Full, 0), (Jitter::Equal, 400), (Jitter::Decorrelated, 400)] {
        let policy = Policy::new().base(ms(20_000)).jitter(jitter);
        let deadline = Deadline::after(ms(810));
        assert_spread_evenly(&waits_of_a_crowd(policy, 0, Some(deadline)).await, low, 800);
    }
}

#[tokio::test(start_paused = true)]
async fn decorrelated_waits_grow_from_the_previous_one() {
    let script = Script::new([BLIP]);
    let policy = Policy::new().max(300).cap(ms(5000)).jitter(Jitter::Decorrelated);
    TestScope::new().seed(2).run(call(&script, policy, None)).await.unwrap_err();
    let waits = script.waits();
    assert!(waits.windows(2).all(|pair| (100..=3 * pair[0]).contains(&pair[1])), "{waits:?}");
    assert!(waits.contains(&5000));
}

#[tokio::test(start_paused = true)]
async fn unseeded_callers_do_not_share_their_jitter() {
    let (first, second) = (play!([BLIP], max = 9).1, play!([BLIP], max = 9).1);
    assert_ne!(first.waits(), second.waits());
}

#[tokio::test(start_paused = true)]
async fn on_retry_sees_each_attempt_error_wait_and_the_time_left() {
    type Seen = (u32, String, Duration, Option<Duration>);
    #[retry(
        max = 2, jitter = "none", timeout = "9s", attempt_timeout = "1s", idempotent,
        on_retry = |event| seen.push((event.attempt, event.error.unwrap().to_string(), event.wait, event.time_left)),
    )]
    async fn observed(script: &Script, seen: &mut Vec<Seen>) -> Answer {
        script.call().await
    }
    let mut seen = Vec::new();
    observed(&Script::new([HANG, hint(ms(50)), BLIP]), &mut seen).await.unwrap_err();
    let first = (1, "attempt timed out (1 attempt started)".into(), ms(100), Some(ms(8000)));
    assert_eq!(seen, [first, (2, "reply 2 was RetryAfter(50ms)".into(), ms(250), Some(ms(7900)))]);
}

#[test]
fn a_policy_shows_its_settings() {
    let text = format!("{:?}", Policy::new().timeout(ms(1500)));
    assert!(text.contains(" timeout: Some(1.5s), attempt_timeout: None,"), "{text}");
}

#[tokio::test(start_paused = true)]
async fn a_constant_that_is_named_like_a_jitter_keeps_its_value() {
    const FULL: Jitter = Jitter::None;
    assert_eq!(play!([BLIP], jitter = FULL).1.waits(), [100, 200, 400]);
}

#[tokio::test(start_paused = true)]
async fn a_flag_set_to_false_is_off() {
    let exhausted = fail(Class::Exhausted);
    let (answer, _) =
        play!([exhausted, OK], retry_nested = false, all_errors = false, blocking = false);
    assert_eq!(answer, Err(Fault::Reply(Class::Exhausted, 1)));
    assert_eq!(play!([BLIP], max = 30, budget = false, breaker = false).1.calls(), 31);
}
