//! The classes of HTTP statuses and of `reqwest::Error`.

use std::time::Duration;

use http::{HeaderMap, StatusCode};

use crate::causes::find_cause;
use crate::context::Frame;
use crate::integrations::headers::{SHOULD_RETRY, values};
use crate::integrations::transport::{broke_in_transit, is_misconfigured};
use crate::{Class, Classify};

/// What a server said about retrying, beside the status.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Advice {
    pub hint: Option<Duration>,
    should_retry: Option<bool>,
}

impl Advice {
    pub fn read(headers: &HeaderMap) -> Self {
        let should_retry = values(headers, SHOULD_RETRY)
            .chain(values(headers, "stripe-should-retry"))
            .filter_map(|value| value.to_ascii_lowercase().parse().ok())
            // Where they disagree, "no" is the safe answer.
            .min();
        Self { hint: super::hint::hint(headers), should_retry }
    }
}

/// `repeats_key` says that the server may have seen the request's idempotency key before.
pub(super) fn of_status(status: StatusCode, advice: Advice, repeats_key: bool) -> Class {
    let is_transient = match status.as_u16() {
        408 | 421 | 425 | 429 | 500 | 502..=504 | 520..=524 | 529 => true,
        // The original request is still running.
        409 => repeats_key,
        413 => advice.hint.is_some(),
        _ => false,
    };
    match (is_transient, advice.should_retry) {
        (true, Some(false)) => Class::Exhausted,
        (true, _) | (_, Some(true)) => advice.hint.map_or(Class::Transient, Class::RetryAfter),
        (false, _) => Class::Permanent,
    }
}

pub(super) fn of_error(error: &reqwest::Error, repeats_key: bool) -> Class {
    if let Some(class) = find_cause(error, &[]).0 {
        return class;
    }
    if let Some(status) = error.status() {
        return of_status(status, Advice::default(), repeats_key);
    }
    let is_transient = if error.is_connect() {
        !is_misconfigured(error)
    } else {
        // What is left over is a bad request, a bad redirect, or a whole body that cannot be decoded.
        error.is_timeout() || error.is_request() || error.is_body() || broke_in_transit(error)
    };
    if is_transient { Class::Transient } else { Class::Permanent }
}

/// Network trouble, timeouts and the statuses of an overloaded server are transient. Bad requests,
/// certificates and JSON are permanent. This error has no headers, so it knows no hint:
/// [`check_status`](crate::reqwest::ResponseExt::check_status) keeps them.
#[diagnostic::do_not_recommend]
impl Classify for reqwest::Error {
    fn classify(&self) -> Class {
        of_error(self, Frame::current().repeats_key())
    }
}
