//! A breaker that has seen enough failures fails calls at once, and spares the dependency.

use std::io;

use retry_runtime::{Breaker, BreakerState, Classify, retry};

static INVENTORY: Breaker = Breaker::new().consecutive_failures(4);

#[retry(max = 1, breaker = INVENTORY, idempotent)]
async fn count_items() -> io::Result<u32> {
    println!("  a request reaches the dead server");
    Err(io::ErrorKind::ConnectionRefused.into())
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    for call in 1..=4 {
        let error = count_items().await.unwrap_err();
        println!("call {call}: {error} ({:?})", error.classify());
    }
    assert_ne!(INVENTORY.state(), BreakerState::Closed);
    println!(
        "four failures in a row opened the breaker; after its cool-off it lets probes through"
    );
}
