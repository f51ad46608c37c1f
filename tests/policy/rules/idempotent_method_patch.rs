use std::io;

use policy_lint::send;
use retry_runtime::retry;

pub struct Method;

impl Method {
    pub const PATCH: Self = Self;
}

#[retry(idempotent)]
pub async fn update() -> io::Result<()> {
    send(Method::PATCH).await
}

fn main() {}
