use std::io;

use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(idempotent, async { policy_lint::ping().await }).await
}
