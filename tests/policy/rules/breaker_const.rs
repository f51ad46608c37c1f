use std::io;

use policy_lint::ping;
use retry_runtime::{Breaker, retry};

const BANK: Breaker = Breaker::new();

#[retry(breaker = BANK, idempotent)]
pub async fn fetch() -> io::Result<()> {
    ping().await
}

fn main() {}
