//! The headers that `RequestBuilderExt` adds.

use std::time::Duration;

use reqwest::RequestBuilder;
use retry_runtime::reqwest::RequestBuilderExt;
use retry_runtime::{Class, Deadline};
use tokio::io::AsyncWriteExt;

use crate::support::*;

fn unsent() -> RequestBuilder {
    client().get("http://127.0.0.1/")
}

fn header(request: RequestBuilder, name: &str) -> Vec<String> {
    let request = request.build().unwrap();
    request
        .headers()
        .get_all(name)
        .iter()
        .map(|value| str::from_utf8(value.as_bytes()).unwrap().into())
        .collect()
}

#[tokio::test(start_paused = true)]
async fn the_time_left_is_sent_in_the_finest_unit_rounded_up() {
    for (left, sent) in [
        (Duration::from_nanos(99_999_999), "99999999n"),
        (Duration::from_nanos(100_000_000), "100000u"),
        (Duration::from_nanos(100_000_001), "100001u"),
        (HOUR, "3600000m"),
        (HOUR * 100, "360000S"),
        (Duration::MAX, "15768000M"),
    ] {
        let request = async { unsent().header("grpc-timeout", "1H").propagate() };
        let request = Deadline::after(left).scope(request).await.unwrap();
        assert_eq!(header(request, "grpc-timeout"), [sent]);
    }
}

#[test]
fn with_no_deadline_no_timeout_is_sent() {
    assert!(header(unsent().propagate(), "grpc-timeout").is_empty());
}

#[test]
fn a_key_is_sent_once_and_as_given() {
    let request = unsent().idempotency_key(7).idempotency_key("\"Café 7\"");
    assert_eq!(header(request, "idempotency-key"), ["\"Café 7\""]);
}

#[tokio::test]
async fn a_blank_key_or_one_with_a_line_break_sends_nothing() {
    let seen = Log::new();
    let log = seen.clone();
    let url = serve_raw(move |mut stream, request| {
        log.push(request);
        async move { stream.write_all(head(200, &[]).as_bytes()).await }
    })
    .await;
    for key in ["7\r\nx-extra: 1", "7\nx-extra: 1", "7\0", "", " \t"] {
        let sent = client().post(&url).idempotency_key(key).send().await;
        assert!(assert_class(sent, Class::Permanent).is_builder());
    }
    client().post(&url).idempotency_key(7).send().await.unwrap();
    let [request] = &seen.entries()[..] else { panic!("{:?}", seen.entries()) };
    assert!(request.contains("idempotency-key: 7\r\n"));
}
