use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[async_trait::async_trait]
pub trait Bank {
    #[tracing::instrument(skip_all, fields(id = order.id), err)]
    #[retry(idempotency_key = order.id)]
    async fn charge(&self, order: Order) -> io::Result<()> {
        send(order).await
    }
}
