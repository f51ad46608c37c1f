use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(hedge = "50ms", idempotent)]
async fn fetch(order: &mut Order) -> io::Result<()> {
    send(order).await
}

pub async fn caller(order: &mut Order) -> io::Result<()> {
    fetch(order).await
}

fn main() {}
