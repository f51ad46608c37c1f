//! Deadlines and the one-layer rule for axum, tonic and other servers built on tower.

mod body;
mod exchange;
mod future;

use std::task::{Context, Poll};
use std::time::Duration;

use http::{Request, Response};
use tower_layer::Layer;
use tower_service::Service;

pub use self::body::ResponseBody;
use self::exchange::Exchange;
pub use self::future::ResponseFuture;
use crate::time::Time;

/// Runs each handler under a deadline, which the calls inside it inherit.
///
/// The deadline is the earlier of the layer's limit and the caller's, from `grpc-timeout` or
/// `x-envoy-expected-rq-timeout-ms`. So a client can only shorten it. When it comes, the handler
/// is dropped and the answer is 504, or `DEADLINE_EXCEEDED` to a gRPC request. A handler with no
/// time does not start.
///
/// When a call in the handler gave up, or an idempotency key was generated there, an error response
/// gets `x-should-retry: false` or `grpc-retry-pushback-ms: -1`. Clients read those as
/// [`Exhausted`](crate::Class::Exhausted), so only one service in a chain retries.
///
/// The limit ends when the handler returns its response. A body that streams on from there is cut
/// only by the caller's deadline. Tasks that a handler spawns are outside the layer.
///
/// ```
/// use retry_runtime::tower::DeadlineLayer;
/// use std::{convert::Infallible, time::Duration};
/// use tower::{ServiceBuilder, ServiceExt};
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let service = ServiceBuilder::new()
///     .layer(DeadlineLayer::new(Duration::from_secs(10)))
///     .service_fn(|_| std::future::pending::<Result<http::Response<String>, Infallible>>());
///
/// let request = http::Request::builder().header("grpc-timeout", "250m").body(()).unwrap();
/// assert_eq!(service.oneshot(request).await.unwrap().status(), 504);
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct DeadlineLayer {
    limit: Duration,
}

impl DeadlineLayer {
    /// A layer that gives no handler longer than `limit`.
    pub const fn new(limit: Duration) -> Self {
        Self { limit }
    }
}

impl<S> Layer<S> for DeadlineLayer {
    type Service = DeadlineService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        DeadlineService { inner, limit: self.limit }
    }
}

/// The service that [`DeadlineLayer`] makes.
#[derive(Clone, Debug)]
pub struct DeadlineService<S> {
    inner: S,
    limit: Duration,
}

impl<S, In, Out> Service<Request<In>> for DeadlineService<S>
where
    S: Service<Request<In>, Response = Response<Out>>,
    Out: http_body::Body,
{
    type Response = Response<ResponseBody<Out>>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let now = Time::now();
        let mut exchange = Exchange::begin(request.headers(), now, self.limit);
        // Some services do part of their work in `call`.
        let handler = exchange.enter(now, || self.inner.call(request));
        ResponseFuture::new(handler, exchange)
    }
}
