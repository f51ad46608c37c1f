use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(breaker = retry_runtime::Breaker::new().probes(probes), idempotent)]
async fn fetch(probes: u32) -> io::Result<()> {
    send(probes).await
}

pub async fn caller(probes: u32) -> io::Result<()> {
    fetch(probes).await
}

fn main() {}
