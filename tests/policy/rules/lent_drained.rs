use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch(queue: &mut Vec<u8>) -> io::Result<()> {
    send(queue.drain(..1)).await
}

pub async fn caller(queue: &mut Vec<u8>) -> io::Result<()> {
    fetch(queue).await
}

fn main() {}
