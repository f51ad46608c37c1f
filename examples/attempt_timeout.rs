//! An attempt that hangs is dropped and retried.

use std::io;
use std::time::Duration;

use retry_runtime::{current_attempt, retry};

#[retry(attempt_timeout = "200ms", idempotent, on_retry = |event| println!("{event}"))]
async fn look_up() -> io::Result<&'static str> {
    if current_attempt() == Some(1) {
        println!("the first attempt meets a replica that is stuck");
        tokio::time::sleep(Duration::from_secs(3600)).await;
    }
    Ok("found")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    println!("{}: an attempt timeout is transient, so a second attempt ran", look_up().await?);
    Ok(())
}
