use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[deny(dead_code)]
#[retry(idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

#[allow(dead_code)]
pub async fn caller() -> io::Result<()> {
    fetch().await
}
