use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotency_key = key)]
async fn fetch(key: String) -> io::Result<()> {
    send(key).await
}

pub async fn caller(key: String) -> io::Result<()> {
    fetch(key).await
}
