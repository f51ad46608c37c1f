use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(attempt_timeout = "1s", hedge = "200ms", idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}
