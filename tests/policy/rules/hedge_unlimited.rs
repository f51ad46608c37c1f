use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(max = unlimited, hedge = "50ms", idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}

fn main() {}
