use std::io;

use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(blocking, idempotent, move { std::fs::remove_file("a") })
}

fn main() {}
