use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotency_key = key)]
async fn fetch(key: &str) -> io::Result<()> {
    let key = key.trim();
    send(key).await
}

pub async fn caller(key: &str) -> io::Result<()> {
    fetch(key).await
}
