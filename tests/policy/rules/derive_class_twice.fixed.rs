use retry_runtime::{Classify, retry};

#[derive(Classify)]
pub enum ApiError {
    #[classify(transient)]
    Overloaded,
}

#[retry(idempotent)]
pub async fn fetch() -> Result<(), ApiError> {
    Ok(())
}
