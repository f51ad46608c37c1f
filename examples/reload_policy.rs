//! Changes a function's policy while its calls are running.
//!
//! A call reads the policy once, so those in flight finish as they began.

use std::io;
use std::sync::RwLock;
use std::time::Duration;

use retry_runtime::{Failure, Policy, retry};

static POLICY: RwLock<Policy> = RwLock::new(Policy::new());

#[retry(policy = POLICY.read().unwrap(), all_errors, idempotent)]
async fn fetch() -> Result<(), Failure<io::Error>> {
    Err(io::ErrorKind::ConnectionRefused.into())
}

/// A bad file leaves the old policy in place.
fn reload(text: &str) {
    match toml::from_str(text) {
        Ok(policy) => {
            *POLICY.write().unwrap() = policy;
            println!("loaded {text:?}");
        }
        Err(error) => println!("kept the old policy: {}", error.message()),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let files = ["max = 4\njitter = 'none'", "max = 1\nbase = '10ms'", "base = '2s'\ncap = '1s'"];
    let mut calls = tokio::task::JoinSet::new();
    for (number, text) in (1..).zip(files) {
        reload(text);
        calls.spawn(async move { println!("call {number} {}", fetch().await.unwrap_err()) });
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    calls.join_all().await;
}
