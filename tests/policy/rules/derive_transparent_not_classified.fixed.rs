use retry_runtime::{Classify, retry};

#[derive(Classify)]
pub enum ApiError {
    #[classify(permanent)]
    Parse(std::num::ParseIntError),
}

#[retry(idempotent)]
pub async fn fetch() -> Result<(), ApiError> {
    Ok(())
}
