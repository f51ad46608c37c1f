use std::io;

use policy_lint::ping;
use retry_runtime::{Budget, retry};

fn budget() -> Budget {
    Budget::new()
}

#[retry(budget = budget(), idempotent)]
pub async fn fetch() -> io::Result<()> {
    ping().await
}

fn main() {}
