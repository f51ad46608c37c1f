use tokio::time::{Sleep, sleep};
use tower::retry::{Policy, Retry};
use tower::{Service, service_fn};

use super::RETRIES;
use super::parts::{Parts, with_borrowed_parts};
use crate::body::{Answer, Body, Fault};

with_borrowed_parts!(Tower, "tower", retry);

/// tower ships no policy, so this is the least that its users write.
#[derive(Clone)]
struct Exponential<P> {
    parts: P,
    retries: usize,
}

impl<P: Parts, B: Body> Policy<B, u64, Fault> for Exponential<P> {
    type Future = Sleep;

    fn retry(&mut self, _: &mut B, answer: &mut Answer) -> Option<Sleep> {
        let fault = answer.as_ref().err()?;
        self.retries += 1;
        let retries = self.retries <= RETRIES && self.parts.may_retry(fault);
        retries.then(|| sleep(B::BASE * (1 << (self.retries - 1))))
    }

    fn clone_request(&mut self, body: &B) -> Option<B> {
        Some(*body)
    }
}

fn retry<B: Body>(parts: impl Parts, body: B) -> impl Future<Output = Answer> {
    // A `service_fn` is always ready, so there is nothing to wait for before the call.
    Retry::new(Exponential { parts, retries: 0 }, service_fn(move |body| parts.attempt(body)))
        .call(body)
}
