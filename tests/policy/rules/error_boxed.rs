use policy_lint::ping;
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch() -> Result<(), Box<dyn std::error::Error>> {
    Ok(ping().await?)
}

pub async fn caller() -> Result<(), Box<dyn std::error::Error>> {
    fetch().await
}

fn main() {}
