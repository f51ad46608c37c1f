use retry_runtime::retry;

#[retry(idempotent)]
fn name() -> impl std::fmt::Display {
    "Ada"
}

fn main() {}
