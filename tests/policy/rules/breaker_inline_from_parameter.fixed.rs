use std::io;

use policy_lint::send;
use retry_runtime::{Breaker, retry};

#[retry(breaker = Breaker::new().probes(2), idempotent)]
async fn fetch(probes: u32) -> io::Result<()> {
    send(probes).await
}

pub async fn caller(probes: u32) -> io::Result<()> {
    fetch(probes).await
}
