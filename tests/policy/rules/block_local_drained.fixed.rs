use std::io;

use policy_lint::send;
use retry_runtime::retrying;

pub async fn handler(queue: Vec<u8>) -> io::Result<()> {
    retrying!(idempotent, async { send(&queue[..1]).await }).await
}
