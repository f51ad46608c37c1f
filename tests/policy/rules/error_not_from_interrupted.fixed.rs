use retry_runtime::{Failure, retry};

#[retry(timeout = "1s", when = |_| true, all_errors, idempotent)]
async fn fetch() -> Result<(), Failure<u16>> {
    Err(503)
}

pub async fn caller() -> Result<(), Failure<u16>> {
    fetch().await
}
