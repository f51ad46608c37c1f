use std::io;

use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(idempotent, policy_lint::ping()).await
}

fn main() {}
