use std::io;

use retry_runtime::retry;

#[retry(blocking, retry_for = "1s", idempotent)]
pub fn rename() -> io::Result<()> {
    std::fs::rename("a", "b")
}
