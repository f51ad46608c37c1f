use std::io;

use policy_lint::ping;
use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(idempotent, async { ping().await }).await
}
