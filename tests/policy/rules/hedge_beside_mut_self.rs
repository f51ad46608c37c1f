use std::io;

use policy_lint::send;
use retry_runtime::retry;

pub struct Cache;

impl Cache {
    #[retry(hedge = "50ms", idempotent)]
    pub async fn get(&mut self) -> io::Result<()> {
        send(self).await
    }
}

fn main() {}
