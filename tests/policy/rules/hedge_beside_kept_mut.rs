use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(hedge = "50ms", keep(offset), idempotent)]
async fn fetch(mut offset: u64) -> io::Result<()> {
    offset += 1;
    send(offset).await
}

pub async fn caller(offset: u64) -> io::Result<()> {
    fetch(offset).await
}

fn main() {}
