use std::io;

use retry_runtime::retry;

#[retry(idempotency_key = key)]
pub async fn charge(#[cfg(any())] key: &str) -> io::Result<()> {
    #[cfg(any())]
    policy_lint::send(key).await?;
    Ok(())
}

fn main() {}
