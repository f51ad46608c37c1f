use retry_runtime::retry;

#[retry(timeout = "1s", when = |_| true, idempotent)]
async fn fetch() -> Result<(), u16> {
    Err(503)
}

pub async fn caller() -> Result<(), u16> {
    fetch().await
}

fn main() {}
