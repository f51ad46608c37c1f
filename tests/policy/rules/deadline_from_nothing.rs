use std::io;

use policy_lint::ping;
use retry_runtime::{Deadline, retry};

#[retry(deadline_from = ctx, idempotent)]
async fn fetch(_deadline: Deadline) -> io::Result<()> {
    ping().await
}

pub async fn caller(_deadline: Deadline) -> io::Result<()> {
    fetch(_deadline).await
}

fn main() {}
