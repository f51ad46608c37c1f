//! What peers borrow where they lack a part: tokio's timeout, tower's budget and recloser's breaker.

use std::time::Duration;

use recloser::{AsyncRecloser, Recloser};
use tower::retry::budget::{Budget, TpsBudget};

use super::shared;
use crate::body::{Answer, Body, Fault};

pub fn within(limit: Duration, call: impl Future<Output = Answer>) -> impl Future<Output = Answer> {
    // Not an `async fn`, which would store the call twice.
    map(tokio::time::timeout(limit, call), |result| result.unwrap_or(Err(Fault::TimedOut)))
}

fn map<F: Future, T>(future: F, convert: impl FnOnce(F::Output) -> T) -> impl Future<Output = T> {
    futures_util::FutureExt::map(future, convert)
}

/// What surrounds each attempt, and who may refuse a retry.
pub trait Parts: Copy + Send + Sync + 'static {
    fn attempt<B: Body>(self, body: B) -> impl Future<Output = Answer> + Send + 'static;

    fn may_retry(self, fault: &Fault) -> bool {
        fault.is_transient()
    }
}

#[derive(Clone, Copy)]
pub struct Bare;

impl Parts for Bare {
    fn attempt<B: Body>(self, body: B) -> impl Future<Output = Answer> + Send + 'static {
        body.call()
    }
}

#[derive(Clone, Copy)]
pub struct Timed;

impl Parts for Timed {
    fn attempt<B: Body>(self, body: B) -> impl Future<Output = Answer> + Send + 'static {
        within(B::ATTEMPT_TIMEOUT, body.call())
    }
}

#[derive(Clone, Copy)]
pub struct Guarded(&'static (TpsBudget, AsyncRecloser));

impl Guarded {
    pub fn new() -> Self {
        Self(shared((TpsBudget::default(), AsyncRecloser::from(Recloser::default()))))
    }
}

impl Parts for Guarded {
    fn attempt<B: Body>(self, body: B) -> impl Future<Output = Answer> + Send + 'static {
        let (budget, breaker) = self.0;
        map(breaker.call(Timed.attempt(body)), |result| match result {
            Ok(value) => {
                budget.deposit();
                Ok(value)
            }
            Err(recloser::Error::Inner(fault)) => Err(fault),
            Err(recloser::Error::Rejected) => Err(Fault::Open),
        })
    }

    fn may_retry(self, fault: &Fault) -> bool {
        fault.is_transient() && self.0.0.withdraw()
    }
}

/// Implements `Contestant` for a library that only retries, given its `fn retry(parts, body)`.
macro_rules! with_borrowed_parts {
    ($library:ident, $name:literal, $retry:ident) => {
        pub struct $library;

        impl super::Contestant for $library {
            const NAME: &str = $name;

            fn retry_only<B: Body>(body: B) -> impl super::Caller {
                move || $retry(super::parts::Bare, body)
            }

            fn timed<B: Body>(body: B) -> impl super::Caller {
                move || super::parts::within(B::TIMEOUT, $retry(super::parts::Timed, body))
            }

            fn guarded<B: Body>(body: B) -> impl super::Caller {
                let parts = super::parts::Guarded::new();
                move || super::parts::within(B::TIMEOUT, $retry(parts, body))
            }
        }
    };
}

pub(super) use with_borrowed_parts;
