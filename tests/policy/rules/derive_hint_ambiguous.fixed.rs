use std::time::Duration;

use retry_runtime::{Classify, retry};

#[derive(Classify)]
pub enum ApiError {
    #[classify(retry_after = wait)]
    Throttled { wait: Duration, waited: Duration },
}

#[retry(idempotent)]
pub async fn fetch() -> Result<(), ApiError> {
    Ok(())
}
