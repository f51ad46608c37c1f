use policy_lint::ping;
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch() -> anyhow::Result<()> {
    Ok(ping().await?)
}

pub async fn caller() -> anyhow::Result<()> {
    fetch().await
}

fn main() {}
