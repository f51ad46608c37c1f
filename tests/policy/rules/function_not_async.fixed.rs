use std::io;

use retry_runtime::retry;

#[retry(blocking, idempotent)]
fn rename() -> io::Result<()> {
    std::fs::rename("a", "b")
}

pub fn caller() -> io::Result<()> {
    rename()
}
