use retry_runtime::retry;

#[retry(base = std::time::Duration::from_millis(millis), idempotent)]
async fn balance(millis: u64) -> std::io::Result<()> {
    policy_lint::ping().await
}
