use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[deny(dead_code)]
#[retry(idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

fn main() {}
