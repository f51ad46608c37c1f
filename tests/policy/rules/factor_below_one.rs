use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(factor = 0.5, idempotent)]
async fn fetch() -> io::Result<()> {
    ping().await
}

pub async fn caller() -> io::Result<()> {
    fetch().await
}

fn main() {}
