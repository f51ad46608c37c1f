//! What a scrape of the Prometheus exporter shows.

use std::io::{self, ErrorKind};
use std::time::Duration;

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use retry_runtime::{Breaker, Budget, current_attempt, retry, retrying};
use tokio::time::{sleep, timeout};

/// Runs `test` with a recorder of its own.
async fn with_exporter(test: impl AsyncFnOnce(&PrometheusHandle)) {
    let recorder = PrometheusBuilder::new().build_recorder();
    let _installed = metrics::set_default_local_recorder(&recorder);
    test(&recorder.handle()).await;
}

fn samples(exporter: &PrometheusHandle, prefix: &str) -> Vec<String> {
    let mut lines: Vec<_> = exporter
        .render()
        .lines()
        .filter(|line| line.starts_with(prefix))
        .map(String::from)
        .collect();
    lines.sort();
    lines
}

#[tokio::test(start_paused = true)]
async fn calls_are_counted_by_outcome_with_their_retries_hedges_and_refusals() {
    #[retry(name = "fetch", max = 1, hedge = "1s", budget = Budget::new().reserve(3).refill_every(Duration::MAX), idempotent)]
    async fn fetch(error: ErrorKind, failures: u32, seconds: u64) -> io::Result<()> {
        sleep(Duration::from_secs(seconds)).await;
        if current_attempt() > Some(failures) { Ok(()) } else { Err(error.into()) }
    }
    with_exporter(async |exporter| {
        fetch(ErrorKind::TimedOut, 0, 0).await.unwrap();
        fetch(ErrorKind::TimedOut, 1, 0).await.unwrap();
        fetch(ErrorKind::TimedOut, 9, 0).await.unwrap_err();
        fetch(ErrorKind::NotFound, 9, 0).await.unwrap_err();
        fetch(ErrorKind::TimedOut, 0, 2).await.unwrap();
        fetch(ErrorKind::TimedOut, 9, 0).await.unwrap_err();
        timeout(Duration::from_secs(5), fetch(ErrorKind::TimedOut, 0, 9)).await.unwrap_err();
        retrying!(name = "a \"job\"\n", until = |()| false, idempotent, async {
            io::Result::Ok(())
        })
        .await
        .unwrap();
        assert_eq!(
            samples(exporter, "retry_"),
            [
                r#"retry_calls_total{function="a \"job\"\n",outcome="unfinished"} 1"#,
                r#"retry_calls_total{function="fetch",outcome="budget"} 1"#,
                r#"retry_calls_total{function="fetch",outcome="cancelled"} 1"#,
                r#"retry_calls_total{function="fetch",outcome="out_of_attempts"} 1"#,
                r#"retry_calls_total{function="fetch",outcome="permanent"} 1"#,
                r#"retry_calls_total{function="fetch",outcome="success"} 3"#,
                r#"retry_hedges_total{function="fetch"} 1"#,
                r#"retry_refusals_total{function="fetch",by="budget"} 2"#,
                r#"retry_retries_total{function="fetch"} 2"#,
            ]
        );
        assert_eq!(samples(exporter, "# HELP retry_").len(), 4);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn breakers_that_share_a_name_are_counted_by_state_until_dropped() {
    #[retry(name = "ping", max = 0, breaker = breaker, idempotent)]
    async fn ping(breaker: &Breaker, is_up: bool) -> io::Result<()> {
        if is_up { Ok(()) } else { Err(ErrorKind::TimedOut.into()) }
    }
    with_exporter(async |exporter| {
        let expect = |open: u32, half_open: u32| {
            let expected = [
                format!(r#"retry_breakers{{breaker="host",state="half_open"}} {half_open}"#),
                format!(r#"retry_breakers{{breaker="host",state="open"}} {open}"#),
            ];
            assert_eq!(samples(exporter, "retry_breakers"), expected);
        };
        let [a, b] =
            [(); 2].map(|()| Breaker::new().name("host").consecutive_failures(1).probes(2));
        for breaker in [&a, &b, &b] {
            ping(breaker, false).await.unwrap_err();
        }
        expect(2, 0);
        assert_eq!(
            samples(exporter, "retry_refusals"),
            [r#"retry_refusals_total{function="ping",by="breaker"} 1"#]
        );
        sleep(Duration::from_secs(6)).await;
        ping(&a, true).await.unwrap();
        expect(1, 1);
        ping(&a, true).await.unwrap();
        expect(1, 0);
        drop((a, b));
        expect(0, 0);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_call_made_before_the_recorder_is_installed_does_not_silence_later_ones() {
    let call =
        async || retrying!(name = "early", idempotent, async { io::Result::Ok(()) }).await.unwrap();
    call().await;
    with_exporter(async |exporter| {
        call().await;
        assert_eq!(
            samples(exporter, "retry_"),
            [r#"retry_calls_total{function="early",outcome="success"} 1"#]
        );
    })
    .await;
}
