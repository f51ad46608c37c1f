use policy_lint::ping;
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch() -> Option<()> {
    ping().await.ok()
}

pub async fn caller() -> Option<()> {
    fetch().await
}

fn main() {}
