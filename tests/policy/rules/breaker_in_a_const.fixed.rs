use retry_runtime::{Breaker, retry};

struct Bank {
    breaker: Breaker,
}

static BANK: Bank = Bank { breaker: Breaker::new() };

#[retry(breaker = BANK.breaker, idempotent)]
async fn balance() -> std::io::Result<()> {
    policy_lint::ping().await
}
