use std::io;

use policy_lint::send;
use retry_runtime::retry;

pub struct Batch(Vec<u8>);

impl Batch {
    #[retry(idempotent)]
    pub async fn flush(&mut self) -> io::Result<()> {
        send(&self.0).await?;
        self.0.clear();
        Ok(())
    }
}
