use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(idempotency_key = order.id)]
async fn fetch(mut order: Order) -> io::Result<()> {
    order.id.push('!');
    send(order).await
}

pub async fn caller(order: Order) -> io::Result<()> {
    fetch(order).await
}

fn main() {}
