//! `DeadlineLayer` on a paused clock.

use std::convert::Infallible;
use std::future::{pending, ready};
use std::io;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{Request, Response};
use futures_util::{FutureExt, stream};
use http_body_util::BodyExt;
use retry_runtime::tower::{DeadlineLayer, ResponseBody};
use retry_runtime::{Deadline, IdempotencyKey, retry};
use tokio::time::{Instant, advance, sleep};
use tower::{Layer, Service, service_fn};

use crate::support::Log;

const LIMIT: Duration = Duration::from_secs(10);
const SECOND: Duration = Duration::from_secs(1);
const GRPC: (&str, &str) = ("content-type", "Application/GRPC+proto");
const ENVOY: &str = "x-envoy-expected-rq-timeout-ms";

fn call<F: Future<Output = Response<Body>>>(
    headers: &[(&str, &str)],
    mut handler: impl FnMut() -> F,
) -> impl Future<Output = Response<ResponseBody<Body>>> {
    let request = headers
        .iter()
        .fold(Request::builder(), |all, &(name, text)| all.header(name, text.as_bytes()));
    let service = service_fn(move |_| handler().map(Ok::<_, Infallible>));
    DeadlineLayer::new(LIMIT).layer(service).call(request.body(()).unwrap()).map(Result::unwrap)
}

fn status(code: u16) -> Response<Body> {
    Response::builder().status(code).body(Body::empty()).unwrap()
}

#[retry(max = retries, base = "3s", jitter = "none", idempotent)]
async fn flaky(retries: u32, succeeds_on: u32) -> io::Result<()> {
    let succeeds = retry_runtime::current_attempt() == Some(succeeds_on);
    if succeeds { Ok(()) } else { Err(io::ErrorKind::TimedOut.into()) }
}

#[tokio::test(start_paused = true)]
async fn a_header_can_only_shorten_the_limit() {
    let ignored =
        ["11S", "99999999H", "000000001S", "1s", "-1S", "+1S", "1.5S", "S", "1", "", "1é"];
    let mut cases = Vec::from(ignored.map(|text| (vec![("grpc-timeout", text)], LIMIT)));
    let ignored = ["0", "-1", "1e3", "99999999999999999999999999"];
    cases.extend(ignored.map(|text| (vec![(ENVOY, text)], LIMIT)));
    cases.extend([
        (vec![], LIMIT),
        (vec![("Grpc-Timeout", " 1000m ")], SECOND),
        (vec![("grpc-timeout", "5S, 1000000u")], SECOND),
        (vec![("grpc-timeout", "1M"), ("grpc-timeout", "1S")], SECOND),
        (vec![("grpc-timeout", "5S"), (ENVOY, "1000")], SECOND),
    ]);
    for (headers, time) in cases {
        let began = Instant::now();
        let response = call(&headers, || {
            assert_eq!(Deadline::current().unwrap().remaining(), time, "{headers:?}");
            pending()
        });
        assert_eq!(response.await.status(), 504);
        assert_eq!(began.elapsed(), time, "{headers:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_with_no_time_does_not_start() {
    let starts = Log::new();
    let handler = || ready(status(200 + starts.push(()) as u16));
    assert_eq!(call(&[("grpc-timeout", "0n")], handler).await.status(), 504);
    let response = call(&[("grpc-timeout", "0n"), GRPC], handler).await;
    assert_eq!(response.status(), 200);
    assert_eq!(response.headers()["grpc-status"], "4");
    assert!(starts.entries().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_is_ready_too_late_does_not_go_on() {
    let mut response = pin!(call(&[], || sleep(SECOND).map(|()| status(200))));
    assert!(response.as_mut().now_or_never().is_none());
    advance(LIMIT).await;
    assert_eq!(response.await.status(), 504);
}

#[tokio::test(start_paused = true)]
async fn only_an_error_after_giving_up_refuses_retries() {
    for (retries, succeeds_on, code, refuses) in
        [(1, 9, 503, true), (1, 9, 200, false), (1, 2, 503, false), (0, 9, 503, false)]
    {
        let response = call(&[], || flaky(retries, succeeds_on).map(|_| status(code))).await;
        let header = response.headers().get("x-should-retry").map(|value| value.as_bytes());
        assert_eq!(header, refuses.then_some(&b"false"[..]), "{retries} {succeeds_on} {code}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_after_a_key_was_generated_refuses_retries() {
    let handler = || async { IdempotencyKey::generate() }.then(|_| pending());
    assert_eq!(call(&[], handler).await.headers()["x-should-retry"], "false");
    assert_eq!(call(&[GRPC], handler).await.headers()["grpc-retry-pushback-ms"], "-1");
    assert!(call(&[], pending).await.headers().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_stream_outlives_the_limit_but_not_its_caller() {
    let handler = || {
        let late = sleep(2 * LIMIT).map(|()| Ok::<_, Infallible>("late"));
        ready(Response::new(Body::from_stream(stream::once(late))))
    };
    assert_eq!(call(&[], handler).await.collect().await.unwrap().to_bytes(), "late");

    let began = Instant::now();
    assert!(call(&[("grpc-timeout", "1S")], handler).await.collect().await.is_err());
    assert_eq!(began.elapsed(), SECOND);

    let body = call(&[("grpc-timeout", "1S"), GRPC], handler).await.collect().await.unwrap();
    assert_eq!(body.trailers().unwrap()["grpc-status"], "4");
}

#[tokio::test(start_paused = true)]
async fn a_finished_body_is_sent_whole() {
    let response = call(&[("grpc-timeout", "1S")], || ready(Response::new("paid".into()))).await;
    advance(LIMIT).await;
    assert_eq!(response.collect().await.unwrap().to_bytes(), "paid");
}

#[tokio::test(start_paused = true)]
async fn the_layer_allocates_nothing() {
    let service = service_fn(|_| ready(Ok::<_, Infallible>(Response::new(String::new()))));
    let mut service = DeadlineLayer::new(LIMIT).layer(service);
    let request = Request::builder().header("grpc-timeout", "1S").body(()).unwrap();
    let counted = allocation_counter::measure(|| {
        assert_eq!(service.call(request).now_or_never().unwrap().unwrap().status(), 200);
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn the_layer_waits_for_a_service_that_is_not_ready() {
    struct Busy;
    impl Service<Request<()>> for Busy {
        type Response = Response<Body>;
        type Error = Infallible;
        type Future = std::future::Pending<Result<Response<Body>, Infallible>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
            Poll::Pending
        }

        fn call(&mut self, _: Request<()>) -> Self::Future {
            pending()
        }
    }
    let mut service = DeadlineLayer::new(LIMIT).layer(Busy);
    assert!(service.poll_ready(&mut Context::from_waker(Waker::noop())).is_pending());
}

#[tokio::test(start_paused = true)]
async fn a_body_keeps_its_length() {
    for text in ["", "paid"] {
        let body = call(&[], || ready(Response::new(text.into()))).await.into_body();
        assert_eq!(body.size_hint().exact(), Some(text.len() as u64));
        assert_eq!(body.is_end_stream(), text.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn its_types_can_be_printed_whatever_they_hold() {
    let service = service_fn(|_| async { Ok::<_, Infallible>(status(200)) });
    let future = DeadlineLayer::new(LIMIT).layer(service).call(Request::new(()));
    assert_eq!(format!("{future:?}"), "ResponseFuture { .. }");
    assert_eq!(format!("{:?}", future.await.unwrap().body()), "ResponseBody { .. }");
}
