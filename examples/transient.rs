//! A 503 may pass, so it is retried.

mod loopback;

use std::sync::atomic::{AtomicU32, Ordering};

use axum::{Router, http::StatusCode};
use retry_runtime::reqwest::{HttpError, ResponseExt};
use retry_runtime::retry;

#[retry(idempotent, on_retry = |event| println!("{event}"))]
async fn stock(client: &reqwest::Client, url: &str) -> Result<String, HttpError> {
    Ok(client.get(url).send().await?.check_status().await?.text().await?)
}

async fn overloaded_twice() -> Result<&'static str, StatusCode> {
    static REQUESTS: AtomicU32 = AtomicU32::new(0);
    match REQUESTS.fetch_add(1, Ordering::Relaxed) {
        0 | 1 => Err(StatusCode::SERVICE_UNAVAILABLE),
        _ => Ok("12 in stock"),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let (client, url) = loopback::serve(Router::new().fallback(overloaded_twice)).await?;
    let answer = stock(&client, &url).await?;
    println!("{answer}: a 503 is transient, so the caller never saw one");
    Ok(())
}
