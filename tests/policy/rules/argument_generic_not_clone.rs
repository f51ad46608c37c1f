use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotent)]
pub async fn store<T>(upload: T) -> io::Result<()> {
    send(upload).await
}

fn main() {}
