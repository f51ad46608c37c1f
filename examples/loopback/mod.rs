//! A server on a free local port, and a client for it, for the HTTP examples.

use tokio::net::TcpListener;

pub async fn serve(app: axum::Router) -> anyhow::Result<(reqwest::Client, String)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, app).into_future());

    let client = reqwest::Client::builder().no_proxy();
    // The tests' features give reqwest a TLS stack that has to be set up, even for plain HTTP.
    #[cfg(feature = "clients")]
    #[allow(deprecated, reason = "ring builds much faster than the provider that replaces it")]
    let client = {
        let _ = tokio_rustls::rustls::crypto::ring::default_provider().install_default();
        client.tls_certs_only([])
    };
    Ok((client.build()?, url))
}
