//! Classes and deadlines for [tonic](::tonic).
//!
//! `Status` has [`Classify`] and `From<Interrupted>`, so it can be a function's error as it is.
//! `Request` is not `Clone`: take the message, and make the request in the body.
//!
//! ```
//! use retry_runtime::{retry, tonic::RequestExt};
//! use tonic::{Request, Status};
//! # async fn get_balance(request: Request<u64>) -> Result<u64, Status> {
//! #     assert!(request.metadata().contains_key("grpc-timeout"));
//! #     Ok(7)
//! # }
//!
//! #[retry(attempt_timeout = "2s", idempotent)]
//! async fn balance(account: u64) -> Result<u64, Status> {
//!     get_balance(Request::new(account).propagate()).await
//! }
//! # #[tokio::main(flavor = "current_thread")] async fn main() { balance(1).await.unwrap(); }
//! ```

use std::sync::Arc;
use std::time::Duration;

use http::HeaderMap;
use tonic::{Code, ConnectError, Request, Status, TimeoutExpired};

use super::grpc_timeout;
use super::headers::{NO_RETRY, PUSHBACK, values, whole_number};
use super::transport::{broke_in_transit, is_misconfigured};
use crate::causes::{chain, find_cause};
use crate::{Class, Classify, Deadline, Interrupted, current_attempt};

const PREVIOUS_ATTEMPTS: &str = "grpc-previous-rpc-attempts";

mod sealed {
    pub trait Sealed {}
    impl<T> Sealed for tonic::Request<T> {}
}

/// Adds an attempt's deadline and number to a request.
pub trait RequestExt: sealed::Sealed {
    /// Sends the time left until [`Deadline::current`] as `grpc-timeout`, unless the request has a
    /// shorter one. From the second attempt on it also sends `grpc-previous-rpc-attempts`.
    #[must_use]
    fn propagate(self) -> Self;
}

impl<T> RequestExt for Request<T> {
    fn propagate(mut self) -> Self {
        let headers: &mut HeaderMap = self.metadata_mut().as_mut();
        if let Some(left) = Deadline::current().map(Deadline::remaining)
            && grpc_timeout::read(headers).is_none_or(|set| left < set)
        {
            headers.insert(grpc_timeout::NAME, grpc_timeout::encode(left));
        }
        match current_attempt() {
            Some(attempt @ 2..) => headers.insert(PREVIOUS_ATTEMPTS, (attempt - 1).into()),
            // Metadata forwarded from an incoming request holds the count of another call.
            _ => headers.remove(PREVIOUS_ATTEMPTS),
        };
        self
    }
}

/// What a server said in `grpc-retry-pushback-ms`.
enum Pushback {
    Absent,
    Wait(Duration),
    Refusal,
}

impl Pushback {
    fn of(status: &Status) -> Self {
        let mut values = values(status.metadata().as_ref(), PUSHBACK).map(whole_number);
        match (values.next(), values.next()) {
            (None, _) => Self::Absent,
            (Some(Some(millis)), None) => Self::Wait(Duration::from_millis(millis)),
            _ => Self::Refusal,
        }
    }
}

/// `Unavailable` and broken connections are transient, and a server's pushback is obeyed. The rest
/// is permanent, `Aborted` and a bare `ResourceExhausted` included.
#[diagnostic::do_not_recommend]
impl Classify for Status {
    fn classify(&self) -> Class {
        if let Some(class) = find_cause(self, &[]).0 {
            return class;
        }
        if chain(self).any(|link| link.is::<ConnectError>() && is_misconfigured(link)) {
            return Class::Permanent;
        }
        let unadvised = match self.code() {
            Code::DeadlineExceeded => Class::DeadlineExceeded,
            // A server's `TimeoutExpired` arrives as text alone.
            Code::Cancelled if self.message() == TimeoutExpired(()).to_string() => {
                Class::DeadlineExceeded
            }
            Code::Unavailable => Class::Transient,
            Code::Unknown | Code::Cancelled | Code::Internal if broke_in_transit(self) => {
                Class::Transient
            }
            // A spent quota, unless the server says when to come back.
            Code::ResourceExhausted => Class::Permanent,
            _ => return Class::Permanent,
        };
        match Pushback::of(self) {
            // This holds for a deadline too, which would be retried if it met `attempt_timeout`.
            Pushback::Refusal => Class::Exhausted,
            Pushback::Wait(hint) if unadvised != Class::DeadlineExceeded => Class::RetryAfter(hint),
            _ => unadvised,
        }
    }
}

/// The class survives the conversion, and also the trip to a client: a deadline becomes
/// `DeadlineExceeded`, an attempt timeout `Unavailable`, and an open breaker `Unavailable` with a
/// pushback that refuses retries.
impl From<Interrupted> for Status {
    fn from(interrupted: Interrupted) -> Self {
        let class = interrupted.classify();
        let code = if class == Class::DeadlineExceeded {
            Code::DeadlineExceeded
        } else {
            Code::Unavailable
        };
        let mut status = Self::new(code, interrupted.to_string());
        if class == Class::Exhausted {
            status.metadata_mut().as_mut().insert(PUSHBACK, NO_RETRY);
        }
        status.set_source(Arc::new(interrupted));
        status
    }
}
