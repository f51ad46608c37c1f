use std::io;

use policy_lint::ping;
use retry_runtime::retry;

#[retry(causes(io::Error), idempotent)]
async fn fetch() -> anyhow::Result<()> {
    Ok(ping().await?)
}

pub async fn caller() -> anyhow::Result<()> {
    fetch().await
}
