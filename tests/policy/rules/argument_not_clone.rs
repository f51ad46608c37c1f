use std::io;

use policy_lint::send;
use retry_runtime::retry;

pub struct Upload;

#[retry(idempotent)]
async fn store(upload: Upload) -> io::Result<()> {
    send(upload).await
}

pub async fn caller() -> io::Result<()> {
    store(Upload).await
}

fn main() {}
