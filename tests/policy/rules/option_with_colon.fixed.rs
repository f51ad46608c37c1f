use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(max = 4, idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}
