use std::io;

use retry_runtime::{Classify, retry};

#[derive(Classify)]
pub enum ApiError {
    #[classify(transparent)]
    Io { path: String, source: io::Error },
}

#[retry(idempotent)]
pub async fn fetch() -> Result<(), ApiError> {
    Ok(())
}
