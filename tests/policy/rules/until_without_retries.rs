use std::io;

use retry_runtime::retry;

#[retry(max = 0, until = |done| *done, idempotent)]
async fn fetch() -> io::Result<bool> {
    Ok(true)
}

pub async fn caller() -> io::Result<bool> {
    fetch().await
}

fn main() {}
