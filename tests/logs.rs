//! The events that a `tracing` subscriber sees.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Once};
use std::time::Duration;

use retry_runtime::{
    Breaker, Budget, Class, IdempotencyKey, Policy, current_attempt, retry, retrying,
};
use tokio::time::sleep;
use tracing::Level;

thread_local!(static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

struct ThisThread;

impl io::Write for ThisThread {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        OUTPUT.with_borrow_mut(|output| output.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lines that `future` logs. The subscriber is global, because a parallel test with none could
/// disable a call site.
async fn logged(future: impl Future) -> Vec<String> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let subscriber = tracing_subscriber::fmt().with_max_level(Level::TRACE).without_time();
        subscriber.with_writer(|| ThisThread).init();
    });
    future.await;
    let output = String::from_utf8(OUTPUT.take()).unwrap();
    output
        .lines()
        .filter(|line| line.contains(" retry_runtime: "))
        .map(|line| line.trim().to_owned())
        .collect()
}

fn at_default_level(lines: &[String]) -> Vec<&String> {
    lines.iter().filter(|line| !line.starts_with("DEBUG")).collect()
}

fn blip() -> io::Result<()> {
    Err(ErrorKind::TimedOut.into())
}

#[tokio::test(start_paused = true)]
async fn retries_and_giving_up_tell_the_name_attempt_wait_time_left_error_and_reason() {
    #[retry(name = "bank.charge", max = 2, timeout = "1s", jitter = "none", idempotency_key = key)]
    async fn charge(card: &str, key: &str) -> io::Result<()> {
        assert_ne!(card, key);
        blip()
    }
    assert_eq!(
        logged(charge("4242", "secret")).await,
        [
            r#"INFO retry_runtime: retrying function="bank.charge" attempt=1 time_left_ms=1000 wait_ms=100 error="timed out""#,
            r#"DEBUG retry_runtime: retrying function="bank.charge" attempt=2 time_left_ms=900 wait_ms=200 error="timed out""#,
            r#"WARN retry_runtime: giving up: out of attempts function="bank.charge" attempt=3 time_left_ms=700 reason="out_of_attempts" error="timed out""#,
        ]
    );
}

struct Client<T>(T);

impl<T> Client<T> {
    #[retry(max = 0, idempotent)]
    async fn get(&self) -> io::Result<()> {
        blip()
    }
}

#[tokio::test(start_paused = true)]
async fn the_default_name_is_the_functions_path() {
    let lines = logged(Client(1).get()).await;
    assert!(lines[0].contains(r#"function="logs::Client<_>::get""#), "{lines:?}");
}

#[tokio::test(start_paused = true)]
async fn a_success_is_silent() {
    let call =
        retrying!(timeout = "1s", hedge = "9ms", breaker, idempotent, async { io::Result::Ok(()) });
    assert_eq!(logged(call).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn every_way_of_stopping_has_its_own_reason_and_the_surprising_ones_a_repair() {
    macro_rules! check {
        ($level:literal, $reason:literal, $repair:expr, $($call:tt)*) => {
            let last = logged(retrying!(idempotent, $($call)*)).await.pop().unwrap();
            assert!(last.starts_with($level) && last.contains(concat!("reason=\"", $reason, "\"")), "{last}");
            let repair = last.split_once("repair=").map(|(_, repair)| repair);
            assert_eq!(repair.is_some(), $repair != "", "{last}");
            assert!(repair.unwrap_or_default().contains($repair), "{last}");
        };
    }
    let hour = Class::RetryAfter(Duration::from_secs(3600));
    check!("DEBUG", "permanent", "", when = |_| false, async { blip() });
    check!("WARN", "out_of_attempts", "", async { blip() });
    check!("WARN", "no_time", "", timeout = "5ms", async { blip() });
    check!("WARN", "no_time", "", timeout = Duration::ZERO, async { blip() });
    check!("WARN", "hint_too_long", "max_retry_after", when = |_| hour, async { blip() });
    check!("WARN", "budget", "reserve", budget = Budget::new().reserve(0), async { blip() });
    check!("WARN", "breaker", "", breaker = Breaker::new().consecutive_failures(1), async {
        blip()
    });
    check!("WARN", "inner_gave_up", "optional", async {
        retrying!(idempotent, async { blip() }).await
    });
    check!("WARN", "key_generated", "idempotency_key", async {
        blip().and(Ok(IdempotencyKey::generate()))
    });
    check!("WARN", "no_cause_matched", "causes", causes(io::Error), async {
        Err::<(), _>(anyhow::anyhow!("?"))
    });
    check!("INFO", "out_of_attempts", "", until = |()| false, async { io::Result::Ok(()) });
}

#[tokio::test(start_paused = true)]
async fn hedges_and_polls_are_logged() {
    let slow = retrying!(name = "slow", max = 1, hedge = "10ms", idempotent, async {
        sleep(Duration::from_secs(1)).await;
        io::Result::Ok(())
    });
    assert_eq!(
        logged(slow).await,
        [
            r#"DEBUG retry_runtime: hedging function="slow" attempt=2"#,
            r#"DEBUG retry_runtime: not hedging: out of attempts function="slow" attempt=2 reason="out_of_attempts""#,
        ]
    );
    let poll =
        retrying!(name = "job", until = |n| *n == Some(2), jitter = "none", idempotent, async {
            io::Result::Ok(current_attempt())
        });
    assert_eq!(
        logged(poll).await,
        [r#"DEBUG retry_runtime: polling again function="job" attempt=1 wait_ms=100"#]
    );
}

#[tokio::test(start_paused = true)]
async fn each_change_of_a_breakers_state_is_logged() {
    #[retry(name = "ping", max = 0, breaker = breaker, idempotent)]
    async fn ping(breaker: &Breaker, result: fn() -> io::Result<()>) -> io::Result<()> {
        result()
    }
    for (breaker, name) in [(Breaker::new(), "ping"), (Breaker::new().name("bank"), "bank")] {
        let breaker = breaker.consecutive_failures(1).probes(1);
        let mut lines = logged(async {
            ping(&breaker, blip).await.unwrap_err();
            sleep(Duration::from_secs(6)).await;
            ping(&breaker, || Ok(())).await.unwrap();
        })
        .await;
        lines.retain(|line| line.contains("state="));
        assert_eq!(
            lines,
            [
                format!(r#"WARN retry_runtime: breaker opened breaker="{name}" state="open""#),
                format!(
                    r#"INFO retry_runtime: breaker is probing breaker="{name}" state="half_open""#
                ),
                format!(r#"INFO retry_runtime: breaker closed breaker="{name}" state="closed""#),
            ]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_at_ten_thousand_calls_a_second_does_not_flood_the_default_level() {
    #[retry(breaker, idempotent)]
    async fn guarded() -> io::Result<()> {
        blip()
    }
    #[retry(idempotent)]
    async fn budgeted() -> io::Result<()> {
        blip()
    }
    let lines = logged(async {
        for _ in 0..1000 {
            for _ in 0..10 {
                tokio::spawn(async { tokio::join!(guarded(), budgeted()) });
            }
            sleep(Duration::from_millis(1)).await;
        }
    })
    .await;
    assert!(lines.len() > 20_000);
    assert!(at_default_level(&lines).len() <= 6, "{:#?}", at_default_level(&lines));
}

#[tokio::test(start_paused = true)]
async fn after_a_minute_an_event_shows_again_with_the_count_of_those_held_back() {
    let lines = logged(async {
        for _ in 0..13 {
            retrying!(max = 0, idempotent, async { blip() }).await.unwrap_err();
            sleep(Duration::from_secs(10)).await;
        }
    })
    .await;
    let counted: Vec<_> =
        at_default_level(&lines).iter().map(|line| line.contains("suppressed=5 ")).collect();
    assert_eq!(counted, [false, true, true]);
}

#[tokio::test(start_paused = true)]
async fn an_errors_text_cannot_forge_a_line_or_leak_a_url_secret() {
    let text = "GET https://me:pw@host/?token=t failed\nWARN retry_runtime: forged";
    let lines =
        logged(retrying!(max = 0, when = |_| true, idempotent, async { Err::<(), _>(text) })).await;
    assert_eq!(lines.len(), 1);
    assert!(lines[0].contains("GET https://host/ failed"), "{lines:?}");
}

#[tokio::test(start_paused = true)]
async fn settings_that_would_do_nothing_are_reported() {
    let ok = || io::Result::Ok(());
    let lines =
        logged(retrying!(breaker = Arc::new(Breaker::new()), idempotent, async { ok() })).await;
    assert!(
        lines[0].starts_with("WARN retry_runtime: nothing else owns this call's breaker"),
        "{lines:?}"
    );
    let policy = Policy::new().hedge(Duration::from_secs(1));
    let lines = logged(retrying!(policy = policy, idempotent, async { ok() })).await;
    assert!(lines[0].starts_with("WARN") && lines[0].contains("add `hedge`"), "{lines:?}");
}

#[tokio::test(start_paused = true)]
async fn an_anyhow_error_is_logged_with_its_causes() {
    let call = retrying!(max = 0, causes(io::Error), idempotent, async {
        anyhow::Context::context(blip(), "asking the price")
    });
    let lines = logged(call).await;
    assert!(lines[0].ends_with(r#"error="asking the price: timed out""#), "{lines:?}");
}
