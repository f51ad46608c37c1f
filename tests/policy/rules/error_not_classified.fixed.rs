use retry_runtime::{Classify, retry};

#[derive(Classify)]
#[classify(transient)]
pub struct Overloaded;

#[retry(idempotent)]
async fn fetch() -> Result<(), Overloaded> {
    Err(Overloaded)
}

pub async fn caller() -> Result<(), Overloaded> {
    fetch().await
}
