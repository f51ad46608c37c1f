use std::io;

use policy_lint::{Order, send};
use retry_runtime::retry;

#[retry(idempotency_key = order.id)]
pub async fn charge(order: Order) -> io::Result<()> {
    send(Order { id: format!("{:?}", std::time::Instant::now()), ..order }).await
}

fn main() {}
