use std::io;

use retry_runtime::retrying;

pub async fn handler() -> io::Result<()> {
    retrying!(idempotent, { Ok::<(), io::Error>(()) })
}

fn main() {}
