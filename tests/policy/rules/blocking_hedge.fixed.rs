use std::io;

use retry_runtime::retry;

#[retry(blocking, idempotent)]
pub fn rename() -> io::Result<()> {
    std::fs::rename("a", "b")
}
