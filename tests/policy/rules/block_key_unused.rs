use std::io;

use policy_lint::{Order, send};
use retry_runtime::retrying;

pub async fn handler(order: Order) -> io::Result<()> {
    retrying!(idempotency_key = order.id, async { send(order.cents).await }).await
}

fn main() {}
