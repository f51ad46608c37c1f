//! Three services in a row, each of which would retry.

use std::future::pending;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use retry_runtime::reqwest::{HttpError, RequestBuilderExt, ResponseExt};
use retry_runtime::tonic::RequestExt;
use retry_runtime::tower::DeadlineLayer;
use retry_runtime::{Class, Deadline, retry};
use tokio::sync::oneshot;
use tonic::Status;
use tonic::transport::Channel;
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

#[retry(max = 2, base = "1ms", idempotent)]
async fn call_http(url: String) -> Result<(), HttpError> {
    client().get(url).propagate().send().await?.check_status().await.map(drop)
}

#[retry(max = 2, base = "1ms", idempotent)]
async fn call_grpc(mut next: HealthClient<Channel>) -> Result<(), Status> {
    next.check(grpc_request().propagate()).await.map(drop)
}

/// Each service hides the error that it met behind one of its own.
async fn http_chain(leaf: Router, layer: Option<DeadlineLayer>) -> String {
    let layered = |app: Router| layer.into_iter().fold(app, Router::layer);
    let mut url = serve(layered(leaf)).await;
    for _ in 0..3 {
        let handler = move || async { call_http(url).await.map_err(|_| StatusCode::BAD_GATEWAY) };
        url = serve(layered(Router::new().fallback(handler))).await;
    }
    url
}

async fn grpc_chain(leaf: Grpc) -> HealthClient<Channel> {
    let mut next = leaf.serve().await;
    for _ in 0..3 {
        let service = Grpc::new(move |_| {
            let call = call_grpc(next.clone());
            async { call.await.map_err(|_| Status::unavailable("the next service failed")) }
        });
        next = service.serve().await;
    }
    next
}

#[tokio::test]
async fn three_http_services_call_a_dead_leaf_3_times_not_27() {
    for (layer, expected, class) in
        [(Some(DeadlineLayer::new(HOUR)), 3, Class::Exhausted), (None, 27, Class::Transient)]
    {
        let calls = Log::new();
        let log = calls.clone();
        let leaf = Router::new().fallback(move || async move {
            log.push(());
            StatusCode::SERVICE_UNAVAILABLE
        });
        assert_class(get(&http_chain(leaf, layer).await).await, class);
        assert_eq!(calls.entries().len(), expected);
    }
}

#[tokio::test]
async fn three_grpc_services_call_a_dead_leaf_3_times() {
    let calls = Log::new();
    let log = calls.clone();
    let leaf = Grpc::new(move |_| {
        log.push(());
        async { Err(Status::unavailable("dead")) }
    });
    assert_class(call_grpc(grpc_chain(leaf).await).await, Class::Exhausted);
    assert_eq!(calls.entries().len(), 3);
}

/// A leaf that hangs, and reports its deadline and then its end.
type Hang = (Option<Deadline>, oneshot::Receiver<()>);

async fn hang<T>(report: tokio::sync::mpsc::UnboundedSender<Hang>) -> T {
    let (_alive, dropped) = oneshot::channel();
    report.send((Deadline::current(), dropped)).unwrap();
    pending().await
}

/// The first caller stays connected, so only the header can end the handlers.
#[tokio::test]
async fn no_handler_outlives_the_first_callers_deadline() {
    let patience = HOUR / 2;
    for is_grpc in [false, true] {
        let (report, mut reports) = tokio::sync::mpsc::unbounded_channel();
        if is_grpc {
            let mut first = grpc_chain(Grpc::new(move |_| hang(report.clone()))).await;
            let mut request = grpc_request();
            request.set_timeout(patience);
            tokio::spawn(async move { first.check(request).await });
        } else {
            let leaf = Router::new().fallback(move || hang::<()>(report));
            let first = http_chain(leaf, Some(DeadlineLayer::new(HOUR))).await;
            tokio::spawn(client().get(first).header("grpc-timeout", "30M").send());
        }
        let (deadline, dropped) = reports.recv().await.unwrap();
        // Each hop rounds up to a millisecond.
        let latest = patience + Duration::from_millis(5);
        assert!(deadline.unwrap().remaining() <= latest);

        tokio::time::pause();
        assert!(tokio::time::timeout(latest, dropped).await.is_ok(), "the leaf went on");
        tokio::time::sleep(HOUR).await;
        assert!(reports.try_recv().is_err(), "the leaf started again");
        tokio::time::resume();
    }
}
