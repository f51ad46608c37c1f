use std::io;
use std::time::Duration;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(deadline_from = limit, idempotent)]
async fn fetch(limit: Duration) -> io::Result<()> {
    ping().await
}

pub async fn caller(limit: Duration) -> io::Result<()> {
    fetch(limit).await
}

fn main() {}
