use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotency_key = key)]
async fn fetch(key: &str) -> io::Result<()> {
    send(format!("key={key}")).await
}

pub async fn caller(key: &str) -> io::Result<()> {
    fetch(key).await
}
