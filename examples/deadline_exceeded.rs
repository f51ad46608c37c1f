//! When the caller's deadline comes, the call ends, whatever retries it has left.

use std::time::Duration;

use retry_runtime::{Deadline, Interrupted, retry};

#[retry(max = 9, deadline_from = deadline, idempotent)]
async fn slow_report(deadline: Deadline) -> Result<(), Interrupted> {
    tokio::time::sleep(Duration::from_secs(3600)).await;
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let deadline = Deadline::after(Duration::from_millis(300));

    let cut = slow_report(deadline).await.unwrap_err();
    println!("{cut}: nobody waits for a retry, and the outcome of the attempt is unknown");

    let refused = slow_report(deadline).await.unwrap_err();
    println!("{refused}: the deadline had passed, so nothing was sent");
    assert_eq!(refused.attempts(), 0);
}
