//! A 429 with `Retry-After` is retried when the server asks, and no sooner.

mod loopback;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use axum::{Router, http::StatusCode};
use retry_runtime::reqwest::{HttpError, ResponseExt};
use retry_runtime::retry;

#[retry(idempotent, on_retry = |event| println!("{event}"))]
async fn search(client: &reqwest::Client, url: &str) -> Result<(), HttpError> {
    // `error_for_status` would drop the header.
    client.get(url).send().await?.check_status().await.map(drop)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    static THROTTLING: AtomicBool = AtomicBool::new(true);
    let app = Router::new().fallback(async || match THROTTLING.swap(false, Ordering::Relaxed) {
        true => Err((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")])),
        false => Ok(()),
    });
    let (client, url) = loopback::serve(app).await?;

    let began = Instant::now();
    search(&client, &url).await?;
    let took = began.elapsed();
    println!("done in {took:.2?}: the server's 1 s, plus jitter so that clients return apart");
    assert!(took.as_secs() >= 1);
    Ok(())
}
