//! A payment whose answer never came may have gone through. Its key makes the repeat safe.

mod loopback;

use std::collections::BTreeSet;
use std::sync::Mutex;

use axum::{Router, http::HeaderMap, http::HeaderValue};
use retry_runtime::reqwest::{HttpError, RequestBuilderExt, ResponseExt};
use retry_runtime::retry;

#[retry(attempt_timeout = "1s", idempotency_key = order, on_retry = |event| println!("{event}"))]
async fn charge(client: &reqwest::Client, url: &str, order: u64) -> Result<(), HttpError> {
    client.post(url).idempotency_key(order).send().await?.check_status().await.map(drop)
}

static CHARGED: Mutex<BTreeSet<Option<HeaderValue>>> = Mutex::new(BTreeSet::new());

async fn bank(headers: HeaderMap) {
    let key = headers.get("idempotency-key").cloned();
    if CHARGED.lock().unwrap().insert(key) {
        println!("bank: a new key, so the card is charged; but the answer is lost");
        std::future::pending().await
    } else {
        println!("bank: a known key, so only the answer is sent again");
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let (client, url) = loopback::serve(Router::new().fallback(bank)).await?;
    charge(&client, &url, 1042).await?;
    assert_eq!(CHARGED.lock().unwrap().len(), 1);
    println!("paid once, because every attempt sent the same key");
    Ok(())
}
