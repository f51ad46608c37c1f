use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(max = 2, hedge = "50ms", idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}
