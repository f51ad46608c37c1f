use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[async_trait::async_trait]
pub trait Bank {
    #[retry(idempotency_key = key)]
    async fn charge(&self, key: String) -> io::Result<()> {
        send(key).await
    }
}
