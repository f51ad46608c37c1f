use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[deny(unused_variables)]
#[retry(idempotent)]
pub async fn fetch(name: String) -> io::Result<()> {
    ping().await
}

fn main() {}
