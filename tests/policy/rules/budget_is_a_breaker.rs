use retry_runtime::{Budget, retry};

#[retry(budget = breaker, idempotent)]
async fn balance(budget: &Budget, breaker: &retry_runtime::Breaker) -> std::io::Result<()> {
    let _ = (budget, breaker);
    policy_lint::ping().await
}

fn main() {}
