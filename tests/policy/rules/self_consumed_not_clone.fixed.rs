use std::io;

use policy_lint::send;
use retry_runtime::retry;

#[derive(Clone)]
pub struct Upload;

impl Upload {
    #[retry(idempotent)]
    pub async fn store(self) -> io::Result<()> {
        send(self).await
    }
}
