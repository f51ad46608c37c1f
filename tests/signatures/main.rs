//! Every kind of function takes the attribute: it compiles, retries and stays `Send`.

mod arguments;
mod bodies;
mod futures;
mod generics;
mod hygiene;
mod other_attributes;
mod patterns;
mod receivers;
mod traits;

use std::io;

use retry_runtime::current_attempt;

/// Fails the first two attempts, and then gives the attempt's number.
async fn flaky() -> io::Result<u32> {
    tokio::task::yield_now().await;
    match current_attempt().expect("called inside an attempt") {
        1 | 2 => Err(io::ErrorKind::ConnectionReset.into()),
        attempt => Ok(attempt),
    }
}

/// The value of a call, which must be `Send` and must succeed.
async fn sent<T, E: std::fmt::Debug>(call: impl Future<Output = Result<T, E>> + Send) -> T {
    call.await.unwrap()
}
