use std::io;

use retry_runtime::retry;

#[retry(blocking, attempt_timeout = "1s", idempotent)]
pub fn rename() -> io::Result<()> {
    std::fs::rename("a", "b")
}

fn main() {}
