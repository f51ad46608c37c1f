use retry_runtime::{Classify, retry};

#[derive(Classify)]
pub enum ApiError {
    #[classify(retry_after)]
    Throttled(u64),
}

#[retry(idempotent)]
pub async fn fetch() -> Result<(), ApiError> {
    Ok(())
}

fn main() {}
