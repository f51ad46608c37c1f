use std::time::Duration;

use retry_runtime::{Breaker, Budget, Class, Deadline};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn a_hint_is_added_to_the_backoff_and_zero_does_not_remove_it() {
    let (_, script) = play!([hint(ms(45_000)), hint(Duration::ZERO), OK], jitter = "none");
    assert_eq!(script.waits(), [45_100, 200]);
}

#[tokio::test(start_paused = true)]
async fn a_hint_above_the_limit_ends_the_call_at_once() {
    for too_long in
        [ms(120_001), Duration::from_secs(3600), Duration::from_secs(9_999_999_999), Duration::MAX]
    {
        let (answer, script) = play!([hint(too_long), OK]);
        assert_eq!((answer, script.now()), (Err(Fault::Reply(Class::RetryAfter(too_long), 1)), 0));
    }
    assert_eq!(play!([hint(ms(120_000)), OK]).0, Ok(2));
    assert_eq!(play!([hint(ms(3_600_000)), OK], max_retry_after = "1h").0, Ok(2));
}

#[tokio::test(start_paused = true)]
async fn a_hint_must_fit_the_deadline_and_the_backoff_takes_what_is_left() {
    let (answer, script) = play!([hint(ms(991)), OK], timeout = "1s");
    assert_eq!((answer.is_err(), script.now()), (true, 0));
    assert_eq!(play!([hint(ms(950)), OK], timeout = "1s", jitter = "none").1.starts(), [0, 990]);
    assert_eq!(play!([hint(ms(990)), OK], timeout = "1s").1.starts(), [0, 990]);
}

#[tokio::test(start_paused = true)]
async fn duration_max_panics_nowhere() {
    const MAX: Duration = Duration::MAX;
    let (answer, _) = play!(
        [OK.after(5)],
        timeout = MAX,
        attempt_timeout = MAX,
        hedge = MAX,
        reset_after = MAX,
        deadline_from = Deadline::after(MAX),
        breaker = Breaker::new().cool_off(MAX).window(MAX),
        budget = Budget::new().window(MAX).refill_every(MAX).reserve(u32::MAX).percent(u32::MAX),
    );
    assert_eq!(answer, Ok(1));
    assert!(play!([hint(MAX)], max_retry_after = MAX).0.is_err());
    assert!(play!([BLIP], min_attempt = MAX, timeout = "1s").0.is_err());
    assert_eq!(
        play!([BLIP, OK], retry_for = MAX, budget = Budget::new().refill_every(MAX)).0,
        Ok(2)
    );

    let endless = async { play!([BLIP], base = MAX, cap = MAX, jitter = "decorrelated") };
    assert!(tokio::time::timeout(ms(60_000), endless).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn the_latest_possible_instant_is_a_deadline_that_never_comes() {
    let mut latest = tokio::time::Instant::now();
    let mut step = Duration::MAX;
    while !step.is_zero() {
        match latest.checked_add(step) {
            Some(later) => latest = later,
            None => step /= 2,
        }
    }
    let script = Script::new([BLIP, OK.after(5000)]);
    let call =
        retry_runtime::retrying!(deadline_from = latest, idempotent, async { script.call().await });
    assert_eq!(Deadline::at(latest).scope(call).await, Ok(Ok(2)));
}
