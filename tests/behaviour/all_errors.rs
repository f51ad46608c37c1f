use std::error::Error;

use retry_runtime::{Class, Classify, Failure, Interrupted, Policy, StopReason, retry};

use crate::script::*;

/// Has no `From<Interrupted>`.
#[derive(Debug, PartialEq, thiserror::Error, Classify)]
#[error("{0}")]
#[classify(transparent)]
struct Foreign(Fault);

#[retry(policy = policy, jitter = "none", all_errors, idempotent)]
async fn call(script: &Script, policy: Policy) -> Result<usize, Failure<Foreign>> {
    script.call().await.map_err(Foreign)
}

fn numbers(errors: &[Foreign]) -> Vec<usize> {
    let number = |error: &Foreign| if let Fault::Reply(_, number) = error.0 { number } else { 0 };
    errors.iter().map(number).collect()
}

#[tokio::test(start_paused = true)]
async fn a_failure_has_the_errors_the_count_the_time_and_the_reason() {
    let script = Script::new([BLIP.after(50), BLIP, REFUSE]);
    let failure = call(&script, Policy::new()).await.unwrap_err();
    assert_eq!((failure.attempts(), failure.elapsed()), (3, ms(350)));
    assert_eq!((failure.reason(), failure.classify()), (StopReason::Permanent, Class::Permanent));
    assert_eq!(failure.last(), Some(&Foreign(Fault::Reply(Class::Permanent, 3))));
    assert_eq!(
        failure.to_string(),
        "gave up after 3 attempts in 350.0ms (the error is permanent): reply 3 was Permanent"
    );
    assert_eq!(failure.source().unwrap().downcast_ref(), failure.last());
    assert!(format!("{failure:?}").contains("Reply(Transient, 1)"));
    assert_eq!(numbers(&failure.into_errors()), [1, 2, 3]);
}

#[tokio::test(start_paused = true)]
async fn a_timeout_needs_no_conversion_and_keeps_the_earlier_errors() {
    let failure =
        call(&Script::new([BLIP, HANG]), Policy::new().timeout(ms(1000))).await.unwrap_err();
    assert_eq!(
        (failure.reason(), failure.classify()),
        (StopReason::NoTime, Class::DeadlineExceeded)
    );
    assert_eq!((numbers(failure.errors()), failure.elapsed()), (vec![1], ms(1000)));
    assert!(matches!(
        failure.interrupted(),
        Some(Interrupted::DeadlineExceeded { attempts: 2, .. })
    ));
    assert_eq!(failure.source().unwrap().downcast_ref(), failure.interrupted());
    assert!(failure.to_string().ends_with("last error: reply 1 was Transient"));
}

#[tokio::test(start_paused = true)]
async fn only_the_first_and_the_latest_errors_are_kept() {
    let failure = call(&Script::new([BLIP]), Policy::new().max(99)).await.unwrap_err();
    assert_eq!(numbers(failure.errors()), [1].into_iter().chain(86..=100).collect::<Vec<_>>());
    assert_eq!((failure.attempts(), failure.reason()), (100, StopReason::OutOfAttempts));
}

#[tokio::test(start_paused = true)]
async fn a_success_after_errors_is_just_the_value() {
    let script = Script::new([BLIP, HANG, OK]);
    assert_eq!(call(&script, Policy::new().attempt_timeout(ms(1000))).await.unwrap(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_never_started_took_no_time() {
    let script = Script::new([OK]);
    let failure = call(&script, Policy::new().timeout(ms(0))).await.unwrap_err();
    assert_eq!((failure.attempts(), failure.elapsed()), (0, ms(0)));
}
