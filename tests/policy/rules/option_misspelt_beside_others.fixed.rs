use std::io;

use policy_lint::send;
use retry_runtime::{Deadline, Failure, retry};

#[retry(deadline_from = deadline, jitter = "full", all_errors, generate_key = key)]
async fn fetch(deadline: Deadline) -> Result<(), Failure<io::Error>> {
    send(key).await
}

pub async fn caller(deadline: Deadline) -> Result<(), Failure<io::Error>> {
    fetch(deadline).await
}
