use futures_util::TryFutureExt;
use tokio_retry2::strategy::ExponentialFactorBackoff;
use tokio_retry2::{Retry, RetryError};

use super::RETRIES;
use super::parts::{Parts, with_borrowed_parts};
use crate::body::{Answer, Body};

with_borrowed_parts!(TokioRetry2, "tokio-retry2", retry);

fn retry<B: Body>(parts: impl Parts, body: B) -> impl Future<Output = Answer> {
    let waits =
        ExponentialFactorBackoff::from_millis(B::BASE.as_millis() as u64, 2.0).take(RETRIES);
    let classify = move |fault| {
        if parts.may_retry(&fault) {
            RetryError::transient(fault)
        } else {
            RetryError::permanent(fault)
        }
    };
    Retry::spawn(waits, move || parts.attempt(body).map_err(classify))
}
