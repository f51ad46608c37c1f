use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[deny(unused_variables)]
#[retry(idempotent)]
pub async fn fetch(name: String) -> io::Result<()> {
    send(name).await
}
