use std::io;
use std::sync::{Arc, Mutex};

use policy_lint::send;
use retry_runtime::retry;

#[retry(idempotent)]
async fn fetch(queue: Arc<Mutex<Vec<u8>>>) -> io::Result<()> {
    let batch: Vec<u8> = queue.lock().unwrap().clone();
    send(batch).await
}

pub async fn caller(queue: Arc<Mutex<Vec<u8>>>) -> io::Result<()> {
    fetch(queue).await
}
