use std::io;
use std::sync::Arc;

use policy_lint::send;
use retry_runtime::{Breaker, retry};

pub struct Bank {
    breaker: Arc<Breaker>,
}

impl Bank {
    #[retry(breaker = self.breaker, idempotent)]
    pub async fn balance(&mut self) -> io::Result<()> {
        send(&self.breaker).await
    }
}

fn main() {}
