use policy_lint::ping;
use retry_runtime::retry;

#[retry(idempotent)]
pub async fn fetch() {
    ping().await.ok();
}

fn main() {}
