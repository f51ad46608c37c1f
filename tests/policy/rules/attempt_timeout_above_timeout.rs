use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(timeout = "1s", attempt_timeout = "2s", idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}

fn main() {}
