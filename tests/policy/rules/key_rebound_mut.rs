use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotency_key = key)]
pub async fn charge(key: &str) -> io::Result<()> {
    let mut key = key.to_owned();
    key.push('!');
    send(key).await
}

fn main() {}
