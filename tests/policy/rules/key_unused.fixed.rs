use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(idempotency_key = order.id)]
async fn fetch(order: &Order) -> io::Result<()> {
    send((&order.id, order.cents)).await
}

pub async fn caller(order: &Order) -> io::Result<()> {
    fetch(order).await
}
