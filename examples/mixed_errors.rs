//! Behind anyhow, `causes(..)` finds the types that know their class. Anything else is permanent.

use std::io;

use anyhow::Context;
use retry_runtime::{Classify, current_attempt, retry};

#[derive(Debug, thiserror::Error, Classify)]
#[error("the index is being rebuilt")]
#[classify(transient)]
struct Rebuilding;

#[retry(causes(io::Error, Rebuilding), idempotent, on_retry = |event| println!("{event}"))]
async fn count_orders() -> anyhow::Result<u32> {
    let text = match current_attempt() {
        Some(1) => Err(io::Error::from(io::ErrorKind::ConnectionReset)).context("connecting")?,
        Some(2) => Err(Rebuilding).context("querying")?,
        _ => "twelve",
    };
    text.parse().context("reading the count")
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let error = count_orders().await.unwrap_err();
    println!("{error:#}");
    println!("the two listed causes were retried; this one is not listed, so it came back at once");
    assert!(error.is::<std::num::ParseIntError>());
}
