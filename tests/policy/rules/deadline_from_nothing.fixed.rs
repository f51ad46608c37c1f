use std::io;

use policy_lint::ping;
use retry_runtime::{Deadline, retry};

#[retry(deadline_from = deadline, idempotent)]
async fn fetch(deadline: Deadline) -> io::Result<()> {
    ping().await
}

pub async fn caller(deadline: Deadline) -> io::Result<()> {
    fetch(deadline).await
}
