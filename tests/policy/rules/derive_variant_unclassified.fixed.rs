use retry_runtime::{Classify, retry};

#[derive(Classify)]
pub enum ApiError {
    #[classify(transient)]
    Overloaded,
    #[classify(permanent)]
    Declined,
}

#[retry(idempotent)]
pub async fn fetch() -> Result<(), ApiError> {
    Ok(())
}
