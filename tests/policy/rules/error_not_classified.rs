use retry_runtime::retry;

pub struct Overloaded;

#[retry(idempotent)]
async fn fetch() -> Result<(), Overloaded> {
    Err(Overloaded)
}

pub async fn caller() -> Result<(), Overloaded> {
    fetch().await
}

fn main() {}
