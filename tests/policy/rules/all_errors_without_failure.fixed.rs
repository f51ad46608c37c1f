use std::io;

use policy_lint::ping;
use retry_runtime::{Failure, retry};

#[retry(all_errors, idempotent)]
async fn fetch() -> Result<(), Failure<io::Error>> {
    ping().await
}

pub async fn caller() -> Result<(), Failure<io::Error>> {
    fetch().await
}
