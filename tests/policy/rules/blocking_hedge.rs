use std::io;

use retry_runtime::retry;

#[retry(blocking, hedge = "1s", idempotent)]
pub fn rename() -> io::Result<()> {
    std::fs::rename("a", "b")
}

fn main() {}
