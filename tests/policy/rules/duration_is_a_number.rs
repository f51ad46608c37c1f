use retry_runtime::retry;

#[retry(base = millis, idempotent)]
async fn balance(millis: u64) -> std::io::Result<()> {
    policy_lint::ping().await
}

fn main() {}
