use retry_runtime::{Breaker, Budget, Class, optional, retry, retrying};
use tokio::time::timeout;

use crate::script::*;

#[retry(max = 2, idempotent)]
async fn leaf(script: &Script) -> Answer {
    script.call().await
}

/// Hides where an error came from.
fn blip(_: Fault) -> Fault {
    Fault::Reply(Class::Transient, 0)
}

/// How often a caller with `max = 2` runs `inner`, after which it always fails.
async fn outer_attempts<T>(inner: impl AsyncFn() -> T) -> u32 {
    let mut attempts = 0;
    let call = retrying!(max = 2, budget = false, idempotent, async {
        attempts += 1;
        inner().await;
        Answer::Err(Fault::Reply(Class::Transient, 0))
    });
    call.await.unwrap_err();
    attempts
}

#[tokio::test(start_paused = true)]
async fn three_layers_make_three_leaf_calls_however_errors_are_mapped() {
    #[retry(max = 2, causes(Fault), idempotent)]
    async fn middle(script: &Script) -> anyhow::Result<usize> {
        Ok(leaf(script).await.map_err(blip)?)
    }
    #[retry(max = 2, when = |_| true, idempotent)]
    async fn top(script: &Script) -> Result<usize, String> {
        middle(script).await.map_err(|error| error.to_string())
    }
    let script = Script::new([BLIP]);
    top(&script).await.unwrap_err();
    assert_eq!(script.calls(), 3);
}

#[tokio::test(start_paused = true)]
async fn under_join_a_siblings_success_does_not_remove_the_mark() {
    let (dead, recovers) = (Script::new([BLIP]), Script::new([BLIP, OK.after(5000)]));
    let middle = async || {
        retrying!(max = 2, idempotent, async {
            let (failed, succeeded) = tokio::join!(leaf(&dead), leaf(&recovers));
            succeeded.and(failed)
        })
        .await
    };
    assert_eq!((outer_attempts(middle).await, dead.calls(), recovers.calls()), (1, 3, 2));
}

#[tokio::test(start_paused = true)]
async fn a_leaf_that_hangs_under_equal_attempt_timeouts_is_called_three_times() {
    #[retry(max = 2, attempt_timeout = "1s", idempotent)]
    async fn layer(script: &Script, below: u32) -> Answer {
        if below == 0 { script.call().await } else { Box::pin(layer(script, below - 1)).await }
    }
    let script = Script::new([HANG]);
    layer(&script, 2).await.unwrap_err();
    assert_eq!(script.calls(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_cut_while_a_call_below_it_retries_has_already_passed_the_mark() {
    let script = Script::new([BLIP, HANG]);
    let sequential = async || retrying!(idempotent, async { leaf(&script).await }).await;
    assert_eq!(outer_attempts(async || timeout(ms(1000), sequential()).await).await, 1);

    let script = Script::new([BLIP, HANG]);
    let hedged = async || retrying!(hedge = "9s", idempotent, async { leaf(&script).await }).await;
    assert_eq!(outer_attempts(async || timeout(ms(1000), hedged()).await).await, 1);
}

#[tokio::test(start_paused = true)]
async fn retrying_hedging_and_being_refused_each_leave_a_mark() {
    static OPEN: Breaker = Breaker::new().consecutive_failures(1);
    let marked = [
        outer_attempts(async || play!([BLIP])).await,
        outer_attempts(async || play!([BLIP.after(100)], max = 1, hedge = "50ms")).await,
        outer_attempts(async || timeout(ms(99), async { play!([HANG], hedge = "50ms") }).await)
            .await,
        outer_attempts(async || {
            timeout(ms(99), async {
                play!([HANG], hedge = "50ms", budget = Budget::new().reserve(0))
            })
            .await
        })
        .await,
        outer_attempts(async || play!([BLIP], budget = Budget::new().reserve(0))).await,
        outer_attempts(async || play!([BLIP], breaker = OPEN)).await,
        outer_attempts(async || play!([OK], max = 0, breaker = OPEN)).await,
        outer_attempts(async || play!([hint(ms(3_600_000))])).await,
        outer_attempts(async || play!([hint(ms(2000))], timeout = "1s")).await,
        outer_attempts(async || play!([fail(Class::Exhausted)], max = 0)).await,
        outer_attempts(async || play!([BLIP, HANG], timeout = "1s")).await,
    ];
    assert_eq!(marked, [1; 11]);
}

#[tokio::test(start_paused = true)]
async fn an_answer_a_lack_of_time_and_max_0_leave_no_mark() {
    let unmarked = [
        outer_attempts(async || play!([BLIP, OK])).await,
        outer_attempts(async || play!([BLIP, REFUSE])).await,
        outer_attempts(async || play!([HANG, OK], hedge = "50ms")).await,
        outer_attempts(async || play!([BLIP], max = 0)).await,
        outer_attempts(async || play!([BLIP.after(995)], timeout = "1s")).await,
        outer_attempts(async || play!([HANG], timeout = "1s")).await,
        outer_attempts(async || play!([BLIP, OK], until = |_| false)).await,
        outer_attempts(async || {
            timeout(ms(900), async { play!([OK, HANG], until = |_| false) }).await
        })
        .await,
        outer_attempts(async || {
            timeout(ms(250), async { play!([BLIP, OK], until = |_| false, jitter = "none") }).await
        })
        .await,
    ];
    assert_eq!(unmarked, [3; 9]);
}

#[tokio::test(start_paused = true)]
async fn a_mark_passes_through_max_0_and_through_a_permanent_error_but_not_a_success() {
    let script = Script::new([BLIP]);
    let passes = async || retrying!(max = 0, idempotent, async { leaf(&script).await }).await;
    let maps =
        async || retrying!(when = |_| false, idempotent, async { leaf(&script).await }).await;
    let recovers =
        async || retrying!(idempotent, async { leaf(&script).await.or(Answer::Ok(0)) }).await;
    assert_eq!(
        [outer_attempts(passes).await, outer_attempts(maps).await, outer_attempts(recovers).await],
        [1, 1, 3]
    );
}

#[tokio::test(start_paused = true)]
async fn optional_discards_its_own_marks_and_no_others() {
    let (cache, database) = (Script::new([BLIP]), Script::new([BLIP]));
    assert_eq!(outer_attempts(async || optional(leaf(&cache)).await).await, 3);
    let both = async || (leaf(&database).await, optional(async { play!([BLIP, OK]) }).await);
    assert_eq!(outer_attempts(both).await, 1);
}

#[tokio::test(start_paused = true)]
async fn retry_nested_retries_marked_attempts_and_exhausted_errors() {
    let script = Script::new([BLIP]);
    retrying!(max = 1, retry_nested, idempotent, async { leaf(&script).await }).await.unwrap_err();
    assert_eq!(script.calls(), 6);
    assert_eq!(play!([fail(Class::Exhausted), OK], retry_nested).0, Ok(2));
    assert_eq!(play!([fail(Class::Exhausted), OK]).1.calls(), 1);
    let supervisor = async || play!([fail(Class::Exhausted), REFUSE], retry_nested);
    assert_eq!(outer_attempts(supervisor).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_gave_up_outside_any_attempt_marks_nothing_later() {
    play!([BLIP]).0.unwrap_err();
    assert_eq!(outer_attempts(async || ()).await, 3);
}
