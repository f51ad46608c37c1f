use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(hedge = "50ms", idempotent)]
async fn fetch(order: &Order) -> io::Result<()> {
    send(order).await
}

pub async fn caller(order: &Order) -> io::Result<()> {
    fetch(order).await
}
