use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(keep(buffer), idempotent)]
async fn fetch(buffer: &mut Vec<u8>) -> io::Result<()> {
    send(buffer.drain(..1)).await
}

pub async fn caller(buffer: &mut Vec<u8>) -> io::Result<()> {
    fetch(buffer).await
}
