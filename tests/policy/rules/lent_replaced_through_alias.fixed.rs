use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch(order: &mut Order) -> io::Result<()> {
    let id = &mut order.id;
    send(id.clone()).await
}

pub async fn caller(order: &mut Order) -> io::Result<()> {
    fetch(order).await
}
