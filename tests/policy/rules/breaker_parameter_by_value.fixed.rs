use std::io;

use policy_lint::ping;
use retry_runtime::{Breaker, retry};

#[retry(breaker = breaker, idempotent)]
async fn fetch(breaker: &Breaker) -> io::Result<()> {
    ping().await
}

pub async fn caller(breaker: &Breaker) -> io::Result<()> {
    fetch(breaker).await
}
