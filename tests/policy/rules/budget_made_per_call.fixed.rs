use std::io;

use policy_lint::ping;
use retry_runtime::{Budget, retry};

fn budget() -> &'static Budget {
    static BUDGET: Budget = Budget::new();
    &BUDGET
}

#[retry(budget = budget(), idempotent)]
pub async fn fetch() -> io::Result<()> {
    ping().await
}
