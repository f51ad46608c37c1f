//! A 400, 401 or 404 would only happen again, so it comes back at once.

mod loopback;

use axum::{Router, extract::Path, http::StatusCode, routing::get};
use retry_runtime::reqwest::{HttpError, ResponseExt};
use retry_runtime::{Failure, retry};

#[retry(all_errors, idempotent)]
async fn fetch(client: &reqwest::Client, url: &str) -> Result<(), Failure<HttpError>> {
    client.get(url).send().await?.check_status().await?;
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let refuse = async |Path(code)| StatusCode::from_u16(code).unwrap_or(StatusCode::BAD_REQUEST);
    let (client, url) = loopback::serve(Router::new().route("/{code}", get(refuse))).await?;
    for status in [400, 401, 404] {
        let failure = fetch(&client, &format!("{url}/{status}")).await.unwrap_err();
        println!("{failure}");
        assert_eq!(failure.attempts(), 1);
    }
    Ok(())
}
