use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use retry_runtime::{Class, Deadline, HasDeadline, Interrupted, current_attempt, retry, retrying};
use tokio::time::{Instant, advance, sleep};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn hanging_attempts_start_at_0_and_2100_ms_and_the_call_ends_at_3_s() {
    let (answer, script) = play!(
        [HANG],
        attempt_timeout = "2s",
        deadline_from = Deadline::after(ms(3000)),
        jitter = "none"
    );
    assert_eq!((script.starts(), script.now()), (vec![0, 2100], 3000));
    assert!(matches!(interruption(answer), Interrupted::DeadlineExceeded { attempts: 2, .. }));
}

#[tokio::test(start_paused = true)]
async fn the_last_attempt_timing_out_is_an_attempt_timeout() {
    let (answer, script) = play!([HANG], max = 1, attempt_timeout = "2s", jitter = "none");
    assert!(matches!(interruption(answer), Interrupted::AttemptTimedOut { attempts: 2, .. }));
    assert_eq!(script.now(), 4100);
}

#[tokio::test(start_paused = true)]
async fn the_earlier_of_timeout_and_the_callers_deadline_wins() {
    assert_eq!(
        play!([HANG], timeout = "1s", deadline_from = Deadline::after(ms(2000))).1.now(),
        1000
    );
    assert_eq!(
        play!([HANG], timeout = "3s", deadline_from = Deadline::after(ms(2000))).1.now(),
        2000
    );
    assert_eq!(play!([HANG], timeout = "3s", deadline_from = None::<Deadline>).1.now(), 3000);
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_after_the_deadline_or_with_less_than_min_attempt() {
    for (answer, script) in [
        play!([OK], deadline_from = Instant::now()),
        play!([OK], deadline_from = SystemTime::UNIX_EPOCH),
        play!([OK], timeout = Duration::ZERO),
        play!([OK], deadline_from = Deadline::after(ms(49)), min_attempt = "50ms"),
    ] {
        assert_eq!(interruption(answer).to_string(), "deadline exceeded (no attempt started)");
        assert_eq!(script.calls(), 0);
    }
    assert_eq!(play!([OK], deadline_from = Deadline::after(ms(1))).0, Ok(1));
    assert_eq!(play!([OK], deadline_from = Deadline::after(ms(50)), min_attempt = "50ms").0, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn backoff_shrinks_to_fit_and_then_the_last_error_returns_at_once() {
    let (answer, script) = play!([BLIP], max = 9, timeout = "500ms", jitter = "none");
    assert_eq!((script.starts(), script.now()), (vec![0, 100, 300, 490], 490));
    assert_eq!(answer, Err(Fault::Reply(Class::Transient, 4)));
    let (_, script) = play!([BLIP], timeout = "500ms", min_attempt = "250ms", jitter = "none");
    assert_eq!(script.starts(), [0, 100, 250]);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_error_quotes_the_earlier_failure() {
    let (answer, _) = play!([BLIP, HANG], timeout = "3s", attempt_timeout = "2s");
    let interrupted = interruption(answer);
    assert_eq!(
        (interrupted.attempts(), interrupted.last_error()),
        (3, Some("reply 1 was Transient"))
    );
    assert_eq!(
        interrupted.to_string(),
        "deadline exceeded (3 attempts started); last error: reply 1 was Transient"
    );
}

#[tokio::test(start_paused = true)]
async fn a_deadline_error_is_retried_only_just_before_the_attempt_timeout() {
    const LATE: Step = fail(Class::DeadlineExceeded);
    assert_eq!(play!([LATE, OK]).1.calls(), 1);
    assert_eq!(play!([LATE.after(989), OK], attempt_timeout = "1s").1.calls(), 1);
    assert_eq!(play!([LATE.after(990), OK], attempt_timeout = "1s").0, Ok(2));
    assert_eq!(play!([LATE.after(995), OK], timeout = "1s", min_attempt = "1ms").1.calls(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_runtimes_own_cuts_never_pass_through_when() {
    assert_eq!(play!([HANG, OK], attempt_timeout = "1s", when = |_| false).0, Ok(2));
    assert_eq!(play!([HANG, OK], timeout = "1s", when = |_| true).1.calls(), 1);
}

#[tokio::test(start_paused = true)]
async fn zero_waits_starve_neither_the_deadline_nor_other_tasks() {
    let (_, script) = play!([BLIP], max = unlimited, base = "0s", timeout = "30ms");
    assert_eq!(script.now(), 20);

    for base in [Duration::ZERO, Duration::from_nanos(1)] {
        let neighbour = tokio::spawn(async {});
        let done = retrying!(max = 1, base = base, when = |_| true, idempotent, async {
            if neighbour.is_finished() { Ok(()) } else { Err(()) }
        });
        assert_eq!(done.await, Ok(()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_uses_up_the_cooperative_budget_is_still_cut() {
    #[retry(timeout = "50ms", idempotent)]
    async fn busy() -> Answer {
        for _ in 0..1_000_000 {
            tokio::task::coop::consume_budget().await;
        }
        Ok(0)
    }
    let call = tokio::spawn(busy());
    while !call.is_finished() {
        advance(ms(10)).await;
    }
    assert_eq!(interruption(call.await.unwrap()).attempts(), 1);
}

#[tokio::test(start_paused = true)]
async fn no_attempt_starts_after_a_stall_that_passes_the_deadline() {
    let stall = || async {
        tokio::task::yield_now().await;
        advance(ms(5000)).await;
    };
    let script = Script::new([BLIP, OK]);
    let own = retrying!(timeout = "1s", jitter = "none", idempotent, async { script.call().await });
    let interrupted = interruption(tokio::join!(own, stall()).0);
    assert_eq!((interrupted.last_error(), script.calls()), (Some("reply 1 was Transient"), 1));

    let script = Script::new([BLIP, OK]);
    let inner = retrying!(jitter = "none", idempotent, async { script.call().await });
    assert!(tokio::join!(Deadline::after(ms(1000)).scope(inner), stall()).0.is_err());
    assert_eq!(script.calls(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_retry_whose_timer_is_a_tick_late_still_starts() {
    for (lateness, calls) in [(2, 2), (3, 1)] {
        let script = Script::new([BLIP, OK]);
        let call =
            retrying!(timeout = "1s", min_attempt = "950ms", jitter = "none", idempotent, async {
                script.call().await
            });
        let _ = tokio::join!(call, advance(ms(50 + lateness)));
        assert_eq!(script.calls(), calls);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cut_attempt_is_dropped_before_the_wait() {
    #[retry(attempt_timeout = "1s", max = 1, base = "9s", jitter = "none", idempotent)]
    async fn hold(resource: &Arc<()>) -> Answer {
        let _held = Arc::clone(resource);
        pending().await
    }
    let resource = Arc::new(());
    let holders_after = async |millis| {
        sleep(ms(millis)).await;
        Arc::strong_count(&resource) - 1
    };
    let (_, during, after) = tokio::join!(hold(&resource), holders_after(999), holders_after(1001));
    assert_eq!((during, after), (1, 0));
}

fn time_left() -> Option<Duration> {
    Deadline::current().map(Deadline::remaining)
}

#[tokio::test(start_paused = true)]
async fn the_current_deadline_is_the_earliest_end_of_the_enclosing_attempts() {
    #[retry(timeout = "9s", attempt_timeout = limit, idempotent)]
    async fn within<T>(limit: Duration, inner: impl AsyncFn() -> T + Clone) -> io::Result<T> {
        Ok(inner().await)
    }
    let read = async || time_left();
    assert_eq!(within(ms(2000), read).await.unwrap(), Some(ms(2000)));
    for (outer, inner) in [(1000, 2000), (2000, 1000)] {
        let seen = within(ms(outer), async || within(ms(inner), read).await.unwrap()).await;
        assert_eq!(seen.unwrap(), Some(ms(1000)));
    }
    assert_eq!(time_left(), None);
}

#[tokio::test(start_paused = true)]
async fn an_inherited_deadline_limits_retries_and_does_not_cut() {
    let script = Script::new([BLIP]);
    let inner = retrying!(max = 9, jitter = "none", idempotent, async { script.call().await });
    let answer = Deadline::after(ms(500)).scope(inner).await;
    assert_eq!((answer, script.now()), (Ok(Err(Fault::Reply(Class::Transient, 4))), 490));

    let inner = async { play!([HANG]).0 };
    assert_eq!(Deadline::after(ms(500)).scope(inner).await.unwrap_err().attempts(), 1);
}

#[tokio::test(start_paused = true)]
async fn siblings_and_spawned_tasks_inherit_nothing() {
    let limited = retrying!(timeout = "1s", idempotent, async {
        sleep(ms(20)).await;
        let carried = tokio::spawn(Deadline::current().unwrap().scope(async { time_left() }));
        let spawned = tokio::spawn(async { (time_left(), current_attempt()) });
        io::Result::Ok((spawned.await?, carried.await??))
    });
    let sibling = async {
        sleep(ms(10)).await;
        (time_left(), current_attempt())
    };
    let (limited, sibling) = tokio::join!(limited, sibling);
    assert_eq!((limited.unwrap(), sibling), (((None, None), Some(ms(980))), (None, None)));
}

#[tokio::test(start_paused = true)]
async fn a_panic_leaves_nothing_behind_on_the_thread() {
    #[retry(timeout = "1s", idempotent)]
    async fn explode() -> Answer {
        panic!("on purpose")
    }
    assert!(tokio::spawn(explode()).await.unwrap_err().is_panic());
    assert_eq!((time_left(), current_attempt()), (None, None));
}

#[tokio::test(start_paused = true)]
async fn a_scope_whose_deadline_has_passed_runs_nothing() {
    let script = Script::new([OK]);
    let interrupted = Deadline::after(Duration::ZERO).scope(script.call()).await.unwrap_err();
    assert_eq!((interrupted.attempts(), script.calls()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn instants_system_times_and_pointers_have_deadlines() {
    let at = Instant::now() + ms(5000);
    let deadline = Deadline::at(at);
    let sources: [&dyn HasDeadline; 6] =
        [&deadline, &at, &at.into_std(), &Some(&at), &Box::new(at), &Arc::new(Some(deadline))];
    assert_eq!(sources.map(HasDeadline::deadline), [Some(deadline); 6]);

    assert_eq!(format!("{deadline:?}"), "Deadline { remaining: 5s }");
    assert_eq!(Deadline::after(Duration::MAX).remaining(), Duration::from_hours(30 * 365 * 24));

    let hour = Duration::from_secs(3600);
    let remaining = (SystemTime::now() + 2 * hour).deadline().unwrap().remaining();
    assert!((hour..=2 * hour).contains(&remaining));
}

#[test]
fn no_timer_is_made_for_a_ready_body_or_for_a_call_with_no_time_limit() {
    // On this runtime, making a timer panics.
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(
        runtime.block_on(async { play!([OK], timeout = "1h", hedge = "1m", breaker).0 }),
        Ok(1)
    );
    let pending_once = retrying!(breaker, idempotent, async {
        tokio::task::yield_now().await;
        Answer::Ok(1)
    });
    assert_eq!(runtime.block_on(pending_once), Ok(1));
}

#[tokio::test(start_paused = true)]
async fn a_quick_attempt_is_woken_only_by_its_own_work() {
    // Between two ticks, where an alarm that is due at once still has to wake the task.
    advance(Duration::from_micros(500)).await;
    let mut polls = 0;
    let mut call = std::pin::pin!(async { play!([OK.after(50)], timeout = "1h", breaker).0 });
    let counted = std::future::poll_fn(|cx| {
        polls += 1;
        call.as_mut().poll(cx)
    });
    assert_eq!((counted.await, polls), (Ok(1), 2));
}
