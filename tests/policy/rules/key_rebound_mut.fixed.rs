use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotency_key = key)]
pub async fn charge(key: &str) -> io::Result<()> {
    let key = key.to_owned();
    send(key).await
}
