use std::io;

use policy_lint::ping;
use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(blocking, idempotent, async { ping().await }).await
}

fn main() {}
