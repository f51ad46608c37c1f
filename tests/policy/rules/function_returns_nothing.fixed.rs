use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(idempotent)]
pub async fn fetch() -> io::Result<()> {
    ping().await
}
