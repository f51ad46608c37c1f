//! HTTP calls that get no whole answer.

use std::time::Duration;

use retry_runtime::Class::{Permanent, Transient};
use retry_runtime::reqwest::HttpError;
use tokio::io::AsyncWriteExt;

use crate::support::*;

#[tokio::test]
async fn a_refused_connection_is_transient() {
    let (_port, address) = closed_port();
    let error = assert_class(get(&format!("http://{address}/certificate")).await, Transient);
    assert!(error.as_reqwest().unwrap().is_connect());
    assert!(error.to_string().contains("refused"), "{error}");
}

#[tokio::test]
async fn a_reset_is_transient() {
    let url = serve_raw(|stream, _| async move { stream.set_zero_linger() }).await;
    let error = assert_class(get(&url).await, Transient);
    assert!(error.to_string().contains("reset"), "{error}");
}

#[tokio::test]
async fn a_hang_up_is_transient_also_in_a_tls_handshake() {
    assert_class(get(&serve_text("").await).await, Transient);

    let (listener, address) = listen().await;
    tokio::spawn(async move { listener.accept().await.map(drop) });
    assert_class(get(&format!("https://{address}/")).await, Transient);
}

#[tokio::test]
async fn the_clients_own_timeout_is_transient() {
    let (_silent, address) = listen().await;
    let request = client().get(format!("http://{address}/")).timeout(Duration::from_millis(10));
    assert!(assert_class(request.send().await, Transient).is_timeout());
}

#[tokio::test]
async fn a_body_cut_off_is_transient_but_bad_json_is_permanent() {
    for (rest, class) in [
        ("content-length: 99\r\n\r\n[1,", Transient),
        ("transfer-encoding: chunked\r\n\r\n3\r\n[1,\r\n", Transient),
        ("content-length: 3\r\n\r\n[1,", Permanent),
    ] {
        let url = serve_text(format!("HTTP/1.1 200 OK\r\n{rest}")).await;
        let response = client().get(url).send().await.unwrap();
        assert!(assert_class(response.json::<Vec<u8>>().await, class).is_decode());
    }
}

#[tokio::test]
async fn a_stream_that_http2_resets_is_transient() {
    let broken = || futures_util::stream::iter([Ok("[1,"), Err(std::io::Error::other("lost"))]);
    let (send_rest, rest) = tokio::sync::watch::channel(false);
    let answer = move || async move {
        axum::body::Body::from_stream(futures_util::StreamExt::then(broken(), move |part| {
            let mut rest = rest.clone();
            async move {
                rest.wait_for(|&go| go || part.is_ok()).await.unwrap();
                part
            }
        }))
    };
    let url = serve(axum::Router::new().fallback(answer)).await;
    let client = client_builder().http2_prior_knowledge().build().unwrap();
    let response = client.get(url).send().await.unwrap();
    send_rest.send(true).unwrap();
    assert!(assert_class(response.json::<Vec<u8>>().await, Transient).is_decode());
}

#[tokio::test]
async fn an_untrusted_certificate_is_permanent() {
    let error = assert_class(get(&serve_untrusted().await).await, Permanent);
    assert!(error.to_string().contains("certificate"), "{error}");
}

#[tokio::test]
async fn bad_urls_and_redirect_loops_are_permanent() {
    let looping = serve_text(head(302, &["location: /"])).await;
    for url in ["no url", "ftp://127.0.0.1/", &looping] {
        assert_class(get(url).await, Permanent);
    }
}

#[tokio::test]
async fn no_text_of_an_error_holds_a_secret() {
    let (_port, closed) = closed_port();
    let refusal = "HTTP/1.1 401 X\r\nset-cookie: hunter2\r\ncontent-length: 7\r\n\r\nhunter2";
    let redirect = head(302, &["location: ftp://ada:hunter2@127.0.0.1/?token=hunter2"]);
    let mut errors = vec![get("ada:hunter2@127.0.0.1/pay").await.unwrap_err()];
    for url in [format!("http://{closed}/"), serve_text(refusal).await, serve_text(redirect).await]
    {
        let url = url.replace("://", "://ada:hunter2@") + "pay?token=hunter2#hunter2";
        errors.push(get(&url).await.unwrap_err());
    }
    assert!(errors[1].to_string().contains(&format!("http://{closed}/pay")));
    assert_eq!(errors[2].headers().unwrap()["set-cookie"], "hunter2");

    let proxy = reqwest::Proxy::all(format!("http://ada:hunter2@{closed}")).unwrap();
    let proxied = client_builder().proxy(proxy).build().unwrap().get(format!("https://{closed}/"));
    errors.push(HttpError::from(proxied.send().await.unwrap_err()));

    for error in errors {
        let own = format!("{error} {error:?} {error:#?}");
        let report = format!("{own} {:#}", anyhow::Error::new(error));
        assert!(!report.contains("hunter2"), "{report}");
    }
}

#[tokio::test]
async fn the_clients_own_timeout_is_transient_also_in_a_body() {
    let url = serve_raw(|mut stream, _| async move {
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n").await?;
        std::future::pending::<std::io::Result<()>>().await
    })
    .await;
    let response = client().get(url).timeout(Duration::from_secs(3600)).send().await.unwrap();
    tokio::time::pause();
    assert!(assert_class(response.text().await, Transient).is_timeout());
}

#[tokio::test]
async fn an_error_names_its_root_cause_unless_that_may_quote_the_body() {
    let decode = async |rest: &str| {
        let url = serve_text(format!("HTTP/1.1 200 OK\r\n{rest}")).await;
        let response = client().get(url).send().await.unwrap();
        HttpError::from(response.json::<u8>().await.unwrap_err())
    };
    let unparsed = decode("content-length: 9\r\n\r\n\"hunter2\"").await;
    assert!(!unparsed.to_string().contains("hunter2"), "{unparsed}");

    let cut_off = decode("content-length: 9\r\n\r\n1").await;
    assert!(cut_off.to_string().contains("end of file"), "{cut_off}");
    assert!(format!("{cut_off:?}").contains("class: Transient"), "{cut_off:?}");
    assert!(std::error::Error::source(&cut_off).unwrap().is::<reqwest::Error>());
}
