use std::io;

use policy_lint::ping;
use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(max = 2, async { ping().await }).await
}

fn main() {}
