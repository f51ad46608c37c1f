use std::io;
use std::sync::Arc;

use policy_lint::send;
use retry_runtime::retry;

pub struct Queue;

impl Queue {
    pub fn drain(&self) -> Vec<u8> {
        Vec::new()
    }

    #[retry(idempotent)]
    pub async fn flush(self: Arc<Self>) -> io::Result<()> {
        send((self.drain(), self)).await
    }
}

fn main() {}
