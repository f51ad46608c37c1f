use std::io;

use policy_lint::Http;
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch(http: &Http) -> io::Result<()> {
    http.post("/search").await
}

pub async fn caller(http: &Http) -> io::Result<()> {
    fetch(http).await
}

fn main() {}
