//! tonic's client against tonic's server.

use std::future::pending;
use std::time::Duration;

use retry_runtime::Class::{self, DeadlineExceeded, Exhausted, Permanent, RetryAfter, Transient};
use retry_runtime::tonic::RequestExt;
use retry_runtime::{Classify, Deadline, IdempotencyKey, retry};
use tokio::sync::mpsc;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

async fn class_over_the_wire(status: Status) -> Class {
    let mut client = Grpc::new(move |_| std::future::ready(Err(status.clone()))).serve().await;
    client.check(grpc_request()).await.unwrap_err().classify()
}

#[tokio::test]
async fn every_code_has_its_class() {
    for code in (1..=16).map(Code::from_i32) {
        let class = match code {
            Code::Unavailable => Transient,
            Code::DeadlineExceeded => DeadlineExceeded,
            _ => Permanent,
        };
        assert_eq!(class_over_the_wire(Status::new(code, "no")).await, class, "{code:?}");
    }
}

#[tokio::test]
async fn pushback_is_obeyed() {
    let after = |millis| RetryAfter(Duration::from_millis(millis));
    for (code, pushbacks, class) in [
        (Code::Unavailable, &["250"][..], after(250)),
        (Code::ResourceExhausted, &["0"], after(0)),
        (Code::Unavailable, &["99999999999999999999999"], after(u64::MAX)),
        (Code::Unavailable, &["-1"], Exhausted),
        (Code::ResourceExhausted, &["soon"], Exhausted),
        (Code::Unavailable, &["5", "5"], Exhausted),
        (Code::DeadlineExceeded, &["-1"], Exhausted),
        (Code::DeadlineExceeded, &["5"], DeadlineExceeded),
        (Code::NotFound, &["5"], Permanent),
        (Code::NotFound, &["-1"], Permanent),
    ] {
        let mut status = Status::new(code, "no");
        for pushback in pushbacks {
            status.metadata_mut().append("grpc-retry-pushback-ms", pushback.parse().unwrap());
        }
        assert_eq!(class_over_the_wire(status).await, class, "{code:?} {pushbacks:?}");
    }
}

#[tokio::test]
async fn a_refused_connection_is_transient() {
    let (_port, address) = closed_port();
    assert_class(grpc_client(address).check(grpc_request()).await, Transient);
    let eager = Endpoint::from_shared(format!("http://{address}")).unwrap().connect().await;
    assert_class(eager.map_err(|error| Status::from_error(error.into())), Transient);
}

#[tokio::test]
async fn an_untrusted_certificate_or_missing_tls_is_permanent() {
    let plain = Endpoint::from_shared(serve_untrusted().await).unwrap();
    for endpoint in [plain.clone().tls_config(ClientTlsConfig::new()).unwrap(), plain] {
        let answer = HealthClient::new(endpoint.connect_lazy()).check(grpc_request()).await;
        assert_eq!(assert_class(answer, Permanent).code(), Code::Unavailable);
    }
}

#[tokio::test]
async fn a_server_killed_mid_call_is_transient() {
    for is_stream in [false, true] {
        let (started, mut has_started) = mpsc::unbounded_channel();
        let service = Grpc::new(move |_| {
            started.send(()).unwrap();
            pending()
        });
        // Ending a runtime closes its sockets with no goodbye, as the end of a process does.
        let server = tokio::runtime::Runtime::new().unwrap();
        let (listener, address) = server.spawn(listen()).await.unwrap();
        server.spawn(service.run(listener, HOUR));
        let kill = async {
            has_started.recv().await;
            server.shutdown_background();
        };
        let mut client = grpc_client(address);
        if is_stream {
            let mut stream = client.watch(grpc_request()).await.unwrap().into_inner();
            stream.message().await.unwrap();
            assert_class(tokio::join!(stream.message(), kill).0, Transient);
        } else {
            assert_class(tokio::join!(client.check(grpc_request()), kill).0, Transient);
        }
    }
}

#[tokio::test]
async fn tonics_own_timeout_is_a_deadline() {
    let (_silent, address) = listen().await;
    let mut request = grpc_request();
    request.set_timeout(Duration::from_millis(10));
    let status = assert_class(grpc_client(address).check(request).await, DeadlineExceeded);
    assert_eq!(status.code(), Code::Cancelled);
}

#[tokio::test]
async fn each_attempt_sends_its_number_and_a_fresh_timeout() {
    #[retry(max = 2, timeout = "1h", base = "2ms", jitter = "none", idempotent)]
    async fn check(mut client: HealthClient<Channel>) -> Result<(), Status> {
        client.check(grpc_request().propagate()).await.map(drop)
    }

    let seen = Log::new();
    let log = seen.clone();
    let service = Grpc::new(move |request| {
        let text = |name| Some(request.metadata().get(name)?.to_str().unwrap().to_owned());
        let millis: u32 = text("grpc-timeout").unwrap().trim_end_matches('m').parse().unwrap();
        log.push((text("grpc-previous-rpc-attempts"), millis));
        async { Err(Status::unavailable("busy")) }
    });
    assert_class(check(service.serve().await).await, Transient);
    let (counts, timeouts): (Vec<_>, Vec<_>) = seen.entries().into_iter().unzip();
    assert_eq!(counts, [None, Some("1".into()), Some("2".into())]);
    assert!(timeouts[0] <= 3_600_000 && timeouts.is_sorted_by(|a, b| a > b), "{timeouts:?}");
}

#[tokio::test(start_paused = true)]
async fn forwarded_metadata_keeps_only_a_shorter_timeout() {
    for (forwarded, sent) in [("5S", "5S"), ("1H", "1H"), ("2H", "3600000m")] {
        let mut request = grpc_request();
        request.metadata_mut().insert("grpc-timeout", forwarded.parse().unwrap());
        request.metadata_mut().insert("grpc-previous-rpc-attempts", 4.into());
        let request = Deadline::after(HOUR).scope(async { request.propagate() }).await.unwrap();
        assert_eq!(request.metadata().get("grpc-timeout").unwrap(), sent);
        assert_eq!(request.metadata().len(), 1);
    }
}

#[tokio::test]
async fn an_interruption_keeps_its_class_over_the_wire() {
    for (interrupted, class) in interruptions().await {
        assert_eq!(class_over_the_wire(interrupted.into()).await, class);
    }
}

#[tokio::test]
async fn the_servers_limit_is_answered_in_grpc() {
    let (listener, address) = listen().await;
    tokio::spawn(Grpc::new(|_| pending()).run(listener, Duration::from_millis(10)));
    let status = assert_class(grpc_client(address).check(grpc_request()).await, DeadlineExceeded);
    assert_eq!((status.code(), status.message()), (Code::DeadlineExceeded, "deadline exceeded"));
}

#[tokio::test]
async fn an_error_in_the_trailers_refuses_retries_too() {
    let service =
        Grpc::new(|_| async { Err(Status::unavailable(IdempotencyKey::generate().as_str())) });
    let mut stream = service.serve().await.watch(grpc_request()).await.unwrap().into_inner();
    stream.message().await.unwrap();
    assert_class(stream.message().await, Exhausted);
}
