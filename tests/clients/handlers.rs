//! The attribute directly on a server's handlers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use futures_util::stream::BoxStream;
use retry_runtime::{current_attempt, retry};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::support::*;

#[tokio::test]
async fn an_axum_handler_gets_its_extractors_afresh() {
    #[retry(base = "0s", when = |status| *status == StatusCode::SERVICE_UNAVAILABLE, idempotent)]
    async fn greet(
        State(calls): State<Arc<AtomicU32>>,
        Path(mut name): Path<String>,
    ) -> Result<String, StatusCode> {
        name.push('!');
        if calls.fetch_add(1, Relaxed) < 2 {
            Err(StatusCode::SERVICE_UNAVAILABLE)
        } else {
            Ok(name)
        }
    }
    let (listener, address) = listen().await;
    let router = Router::new().route("/{name}", get(greet)).with_state(Arc::default());
    tokio::spawn(axum::serve(listener, router).into_future());
    let response = client().get(format!("http://{address}/ada")).send().await.unwrap();
    assert_eq!(response.text().await.unwrap(), "ada!");
}

struct Recovers {
    retries: u32,
}

#[tonic::async_trait]
impl Health for Recovers {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    // `Request` is not `Clone`.
    #[retry(max = self.retries, base = "0s", timeout = HOUR, keep(request), idempotent)]
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match current_attempt() {
            Some(5) => Ok(Response::new(HealthCheckResponse {
                status: request.get_ref().service.len() as i32,
            })),
            _ => Err(Status::unavailable("not yet")),
        }
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Err(Status::unimplemented("not used"))
    }
}

#[tokio::test]
async fn a_tonic_method_sees_self_in_its_options() {
    let (listener, address) = listen().await;
    let router = Server::builder().add_service(HealthServer::new(Recovers { retries: 4 }));
    tokio::spawn(router.serve_with_incoming(TcpIncoming::from(listener)));
    let answer = grpc_client(address).check(HealthCheckRequest { service: "db".into() }).await;
    assert_eq!(answer.unwrap().into_inner().status, 2);
}
