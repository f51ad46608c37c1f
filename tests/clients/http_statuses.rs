//! Statuses, hints and error bodies.

use std::time::{Duration, SystemTime};

use retry_runtime::Class::{self, Exhausted, Permanent, RetryAfter, Transient};
use retry_runtime::reqwest::{HttpError, RequestBuilderExt, ResponseExt};
use retry_runtime::{Classify, Deadline, retry};
use tokio::io::AsyncWriteExt;

use crate::support::*;

async fn class_of(status: u16, headers: &[&str]) -> Class {
    let error = get(&serve_text(head(status, headers)).await).await.unwrap_err();
    assert_eq!(error.status().unwrap(), status);
    error.classify()
}

fn after(millis: u64) -> Class {
    RetryAfter(Duration::from_millis(millis))
}

#[tokio::test]
async fn every_error_status_has_its_class() {
    let transient = [408, 421, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529];
    for status in 400..600 {
        let class = if transient.contains(&status) { Transient } else { Permanent };
        let url = serve_text(head(status, &[])).await;
        let response = client().get(url).send().await.unwrap();
        assert_class(response.error_for_status_ref(), class);
        assert_class(response.check_status().await, class);
    }
}

#[tokio::test]
async fn other_statuses_pass() {
    for status in [200, 204, 304] {
        assert_eq!(get(&serve_text(head(status, &[])).await).await.unwrap(), "");
    }
}

#[tokio::test]
async fn each_form_of_delay_is_read() {
    for (headers, class) in [
        (&["Retry-After: 2"][..], after(2000)),
        (&["RETRY-AFTER: \t 2.0  "], after(2000)),
        (&["retry-after: 0.25"], after(250)),
        (&["retry-after: 0"], after(0)),
        (&["retry-after: 1", "retry-after: 3"], after(3000)),
        (&["retry-after: 1, 3"], after(3000)),
        (&["retry-after: 9", "x-ms-retry-after-ms: 70"], after(70)),
        (&["retry-after: 9", "x-ms-retry-after-ms: 70", "retry-after-ms: 30"], after(30)),
        (&["retry-after: 9", "retry-after-ms: soon"], after(9000)),
        (&["retry-after: 99999999999999999999999999"], RetryAfter(Duration::MAX)),
    ] {
        assert_eq!(class_of(429, headers).await, class, "{headers:?}");
    }
}

#[tokio::test]
async fn a_date_is_read_against_the_servers_clock() {
    for date in [
        "Thu, 04 Mar 2021 10:00:30 GMT",
        "Thursday, 04-Mar-21 10:00:30 GMT",
        "Thu Mar  4 10:00:30 2021",
        "thu,  4 MAR 2021 10:00:30 utc",
    ] {
        let headers = ["date: Thu, 04 Mar 2021 10:00:00 GMT", &format!("retry-after: {date}")];
        assert_eq!(class_of(503, &headers).await, after(30_000), "{date}");
    }
}

#[tokio::test]
async fn a_date_is_read_against_our_clock_when_the_server_shows_none() {
    let date = httpdate::fmt_http_date(SystemTime::now() + 2 * HOUR);
    let class = class_of(503, &[&format!("retry-after: {date}")]).await;
    assert!(matches!(class, RetryAfter(wait) if HOUR < wait && wait <= 2 * HOUR), "{class:?}");
}

#[tokio::test]
async fn a_bad_hint_means_plain_backoff() {
    let past = "Thu, 04 Mar 2021 10:00:30 GMT";
    for hint in ["-1", "+1", "1e3", "inf", "nan", "", ".", "1.2.3", "soon", "٣", past] {
        assert_eq!(class_of(503, &[&format!("retry-after: {hint}")]).await, Transient, "{hint}");
    }
}

#[tokio::test]
async fn headers_can_overrule_the_status() {
    for (status, headers, class) in [
        (413, &["retry-after: 1"][..], after(1000)),
        (400, &["retry-after: 1"], Permanent),
        (400, &["x-should-retry: true"], Transient),
        (409, &["Stripe-Should-Retry:  True", "retry-after: 1"], after(1000)),
        (503, &["X-Should-Retry: FALSE", "retry-after: 1"], Exhausted),
        (503, &["x-should-retry: true", "stripe-should-retry: false"], Exhausted),
        (400, &["x-should-retry: false"], Permanent),
        (503, &["x-should-retry: perhaps"], Transient),
    ] {
        assert_eq!(class_of(status, headers).await, class, "{status} {headers:?}");
    }
}

#[tokio::test]
async fn a_conflict_is_retried_only_when_a_key_is_repeated() {
    #[retry(max = 2, generate_key = key)]
    async fn keyed(url: &str) -> Result<(), HttpError> {
        client().post(url).idempotency_key(key).send().await?.check_status().await.map(drop)
    }
    #[retry(max = 2, idempotent)]
    async fn unkeyed(url: &str) -> Result<(), HttpError> {
        get(url).await.map(drop)
    }

    for (first, has_key, requests, class) in
        [(409, true, 1, Permanent), (503, true, 3, Transient), (503, false, 2, Permanent)]
    {
        let seen = Log::new();
        let log = seen.clone();
        let url = serve_raw(move |mut stream, _| {
            let status = if log.push(()) == 1 { first } else { 409 };
            async move { stream.write_all(head(status, &[]).as_bytes()).await }
        })
        .await;
        let call = async { if has_key { keyed(&url).await } else { unkeyed(&url).await } };
        assert_class(without_waits(call).await, class);
        assert_eq!(seen.entries().len(), requests);
    }
}

#[tokio::test]
async fn a_key_that_a_caller_repeats_is_repeated_on_an_inner_first_attempt() {
    #[retry(max = 0, idempotency_key = key)]
    async fn send(url: &str, key: &str) -> Result<(), HttpError> {
        client().post(url).idempotency_key(key).send().await?.check_status().await.map(drop)
    }
    #[retry(max = 1, when = |_| true, all_errors, generate_key = key)]
    async fn pay(url: &str) -> Result<(), retry_runtime::Failure<HttpError>> {
        send(url, key.as_str()).await
    }
    let failure = without_waits(pay(&serve_text(head(409, &[])).await)).await.unwrap_err();
    let classes = failure.errors().iter().map(retry_runtime::Classify::classify);
    assert_eq!(classes.collect::<Vec<_>>(), [Permanent, Transient]);
}

#[tokio::test]
async fn only_the_start_of_an_endless_body_is_read() {
    let endless = futures_util::stream::repeat_with(|| Ok::<_, std::io::Error>("x".repeat(1000)));
    let answer = move || async move {
        (reqwest::StatusCode::BAD_GATEWAY, axum::body::Body::from_stream(endless))
    };
    let url = serve(axum::Router::new().fallback(answer)).await;
    let response = client().get(url).send().await.unwrap();
    // A running blocking task holds a paused clock still, so only the size can end the reading.
    tokio::time::pause();
    let (_release, held) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || held.recv());
    let error = assert_class(response.check_status().await, Transient);
    assert_eq!(error.body().unwrap(), "x".repeat(4096));
}

#[tokio::test]
async fn a_stalled_body_does_not_turn_a_refusal_into_a_timeout() {
    let url = serve_raw(|mut stream, _| async move {
        stream.write_all(b"HTTP/1.1 400 X\r\ncontent-length: 99\r\n\r\nbad").await.unwrap();
        std::future::pending::<()>().await;
    })
    .await;
    for (time_left, wait) in [(HOUR, 500), (Duration::from_millis(200), 100)] {
        let response = client().get(&url).send().await.unwrap();
        tokio::time::pause();
        let began = tokio::time::Instant::now();
        let checked = Deadline::after(time_left).scope(response.check_status()).await.unwrap();
        assert_class(checked, Permanent);
        assert!((wait..=wait + 1).contains(&began.elapsed().as_millis()));
        tokio::time::resume();
    }
}

#[tokio::test]
async fn an_error_tells_its_hint_or_its_interruption() {
    let refusal = get(&serve_text(head(403, &["retry-after: 2"])).await).await.unwrap_err();
    assert_eq!((refusal.hint(), refusal.interrupted()), (Some(Duration::from_secs(2)), None));
    for (interrupted, _) in interruptions().await {
        let error = HttpError::from(interrupted.clone());
        assert_eq!((error.hint(), error.interrupted()), (None, Some(&interrupted)));
    }
}
