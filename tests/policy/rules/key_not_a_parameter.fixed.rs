use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(generate_key = key)]
async fn fetch() -> io::Result<()> {
    send(key).await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}
