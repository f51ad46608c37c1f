use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(idempotency_key = order.id)]
async fn fetch(order: &mut Order) -> io::Result<()> {
    send(&order.id).await
}

pub async fn caller(order: &mut Order) -> io::Result<()> {
    fetch(order).await
}

fn main() {}
