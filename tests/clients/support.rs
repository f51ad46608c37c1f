//! Servers and clients for the tests.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream, StreamExt};
use retry_runtime::reqwest::{HttpError, ResponseExt};
use retry_runtime::test_util::TestScope;
use retry_runtime::tower::DeadlineLayer;
use retry_runtime::{Breaker, Class, Classify, Deadline, Interrupted, retry};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_rustls::{TlsAcceptor, rustls};
use tonic::transport::{Channel, Endpoint, Server, server::TcpIncoming};
use tonic::{Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

/// Longer than any test runs.
pub const HOUR: Duration = Duration::from_secs(3600);

/// What a server saw.
#[derive(Clone)]
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// Returns how many entries there now are.
    pub fn push(&self, entry: T) -> usize {
        let mut entries = self.0.lock().unwrap();
        entries.push(entry);
        entries.len()
    }

    pub fn entries(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

pub fn without_waits<F: Future>(future: F) -> impl Future<Output = F::Output> {
    TestScope::new().skip_waits().run(future)
}

/// A setting from `.ci/databases`.
pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run .ci/databases"))
}

pub async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// A port that refuses connections, and that nothing else can take while the socket lives.
pub fn closed_port() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

#[allow(deprecated, reason = "ring builds much faster than the provider that replaces it")]
fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn client_builder() -> reqwest::ClientBuilder {
    // Only the first of these calls succeeds.
    let _ = cryptography().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([])
}

pub fn client() -> reqwest::Client {
    client_builder().build().unwrap()
}

pub async fn get(url: &str) -> Result<String, HttpError> {
    Ok(client().get(url).send().await?.check_status().await?.text().await?)
}

pub async fn serve(app: axum::Router) -> String {
    let (listener, address) = listen().await;
    tokio::spawn(axum::serve(listener, app).into_future());
    format!("http://{address}/")
}

/// Reads the head of each request, and hands it over with the connection.
pub async fn serve_raw<F>(answer: impl Fn(TcpStream, String) -> F + Send + 'static) -> String
where
    F: Future<Output: Send> + Send + 'static,
{
    let (listener, address) = listen().await;
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n")
                && let Ok(byte) = stream.read_u8().await
            {
                head.push(byte.into());
            }
            tokio::spawn(answer(stream, head));
        }
    });
    format!("http://{address}/")
}

/// Sends `text` to each request, and hangs up.
pub async fn serve_text(text: impl Into<String>) -> String {
    let text = text.into();
    serve_raw(move |mut stream, _| {
        let text = text.clone();
        async move { stream.write_all(text.as_bytes()).await }
    })
    .await
}

/// A response with no body.
pub fn head(status: u16, headers: &[&str]) -> String {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    format!("HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: 0\r\n\r\n")
}

/// A TLS server whose certificate nobody has signed.
pub async fn serve_untrusted() -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    let config = rustls::ServerConfig::builder_with_provider(cryptography().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let (listener, address) = listen().await;
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(acceptor.accept(stream));
        }
    });
    format!("https://{address}/")
}

type Handler = dyn Fn(Request<HealthCheckRequest>) -> BoxFuture<'static, Result<(), Status>>
    + Send
    + Sync
    + 'static;

/// A gRPC service. `Watch` sends one message, and then runs the handler inside its stream.
pub struct Grpc(Box<Handler>);

#[tonic::async_trait]
impl Health for Grpc {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        self.0(request).await.map(|()| Response::new(HealthCheckResponse::default()))
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let messages = stream::iter([Ok(())]).chain(stream::once(self.0(request)));
        Ok(Response::new(messages.map(|sent| sent.map(|()| Default::default())).boxed()))
    }
}

impl Grpc {
    pub fn new<F>(
        handler: impl Fn(Request<HealthCheckRequest>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), Status>> + Send + 'static,
    {
        Self(Box::new(move |request| Box::pin(handler(request))))
    }

    pub async fn serve(self) -> HealthClient<Channel> {
        let (listener, address) = listen().await;
        tokio::spawn(self.run(listener, HOUR));
        grpc_client(address)
    }

    pub async fn run(self, listener: TcpListener, limit: Duration) {
        let mut server = Server::builder().layer(DeadlineLayer::new(limit));
        let router = server.add_service(HealthServer::new(self));
        router.serve_with_incoming(TcpIncoming::from(listener)).await.unwrap();
    }
}

pub fn grpc_client(address: SocketAddr) -> HealthClient<Channel> {
    HealthClient::new(Endpoint::from_shared(format!("http://{address}")).unwrap().connect_lazy())
}

pub fn grpc_request() -> Request<HealthCheckRequest> {
    Request::new(HealthCheckRequest::default())
}

/// One of each kind of `Interrupted`, with its class.
pub async fn interruptions() -> [(Interrupted, Class); 3] {
    #[retry(max = 0, attempt_timeout = "1ms", breaker = breaker, idempotent)]
    async fn hang(breaker: &Breaker) -> Result<(), Interrupted> {
        std::future::pending().await
    }

    let breaker = Breaker::new().consecutive_failures(1).cool_off(HOUR);
    let too_late = Deadline::after(Duration::ZERO).scope(async {}).await;
    [
        (too_late.unwrap_err(), Class::DeadlineExceeded),
        (hang(&breaker).await.unwrap_err(), Class::Transient),
        (hang(&breaker).await.unwrap_err(), Class::Exhausted),
    ]
}

#[track_caller]
pub fn assert_class<T, E: Classify + std::fmt::Debug>(result: Result<T, E>, class: Class) -> E {
    let Err(error) = result else { panic!("succeeded, but should have been {class:?}") };
    assert_eq!(error.classify(), class, "{error:?}");
    error
}
