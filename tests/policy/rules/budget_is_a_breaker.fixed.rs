use retry_runtime::{Budget, retry};

#[retry(budget = budget, idempotent)]
async fn balance(budget: &Budget, breaker: &retry_runtime::Breaker) -> std::io::Result<()> {
    let _ = (budget, breaker);
    policy_lint::ping().await
}
