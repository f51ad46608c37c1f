use retry_runtime::retry;

#[retry(blocking, idempotent)]
fn name() -> std::io::Result<impl std::fmt::Display> {
    Ok("Ada")
}
