use backon::{ExponentialBuilder, Retryable};

use super::RETRIES;
use super::parts::{Parts, with_borrowed_parts};
use crate::body::{Answer, Body};

with_borrowed_parts!(Backon, "backon", retry);

fn retry<B: Body>(parts: impl Parts, body: B) -> impl Future<Output = Answer> {
    let backoff = ExponentialBuilder::new().with_min_delay(B::BASE).with_max_times(RETRIES);
    (move || parts.attempt(body)).retry(backoff).when(move |fault| parts.may_retry(fault))
}
