use std::io;

use retry_runtime::retry;

pub trait Store {
    #[retry(idempotent)]
    fn load(&self) -> impl Future<Output = io::Result<()>>;
}

fn main() {}
