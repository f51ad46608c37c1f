use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(max = unlimited, reset_after = "30s", attempt_timeout = "5s", idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}

fn main() {}
