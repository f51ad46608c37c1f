//! Classes, deadlines and idempotency keys for [reqwest](::reqwest).
//!
//! ```
//! use retry_runtime::reqwest::{HttpError, RequestBuilderExt, ResponseExt};
//! use retry_runtime::retry;
//!
//! #[retry(attempt_timeout = "2s", generate_key = key)]
//! async fn charge(client: &reqwest::Client, url: &str, cents: u64) -> Result<String, HttpError> {
//!     let request = client.post(url).idempotency_key(key).propagate().body(cents.to_string());
//!     Ok(request.send().await?.check_status().await?.text().await?)
//! }
//! ```

mod class;
mod error;
mod hint;

use std::fmt::Display;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{RequestBuilder, Response};

pub use self::error::HttpError;
use super::grpc_timeout;
use crate::Deadline;

const IDEMPOTENCY_KEY: &str = "idempotency-key";

const LONGEST_BODY: usize = 4096;
const LONGEST_BODY_WAIT: Duration = Duration::from_millis(500);

mod sealed {
    pub trait Sealed {}
    impl Sealed for reqwest::RequestBuilder {}
    impl Sealed for reqwest::Response {}
}

/// Turns an error status into an [`HttpError`].
pub trait ResponseExt: sealed::Sealed {
    /// Passes on a response whose status is below 400. Any other becomes an error that keeps the
    /// headers, and so the server's hints, which `error_for_status` drops.
    ///
    /// The error holds up to 4 KiB of the body. This waits for them for at most 500 ms, or half of
    /// the attempt's time left, so a stalled body cannot turn a refusal into a timeout.
    ///
    /// ```
    /// use retry_runtime::{Class, Classify, reqwest::ResponseExt};
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread")] async fn main() {
    /// let answer = http::Response::builder().status(429).header("retry-after", "2").body("slow down");
    /// let error = reqwest::Response::from(answer.unwrap()).check_status().await.unwrap_err();
    /// assert_eq!(error.classify(), Class::RetryAfter(Duration::from_secs(2)));
    /// assert_eq!(error.body(), Some("slow down"));
    /// # }
    /// ```
    fn check_status(self) -> impl Future<Output = Result<Response, HttpError>> + Send;
}

impl ResponseExt for Response {
    async fn check_status(mut self) -> Result<Response, HttpError> {
        if self.status().as_u16() < 400 {
            return Ok(self);
        }
        let body = start_of_body(&mut self).await;
        Err(HttpError::from_response(self, &body))
    }
}

async fn start_of_body(response: &mut Response) -> Vec<u8> {
    let time_left = Deadline::current().map_or(Duration::MAX, Deadline::remaining);
    let mut body = Vec::new();
    let read = async {
        while body.len() < LONGEST_BODY
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend(chunk.iter().take(LONGEST_BODY - body.len()));
        }
    };
    // The status is the error, whatever becomes of the body.
    let _ = Deadline::after(LONGEST_BODY_WAIT.min(time_left / 2)).scope(read).await;
    body
}

/// Adds an attempt's deadline and idempotency key to a request.
pub trait RequestBuilderExt: sealed::Sealed {
    /// Sends the time left until [`Deadline::current`] as `grpc-timeout`, in place of any earlier
    /// value. With no deadline it does nothing. Call it in the body, so that each attempt sends
    /// its own.
    #[must_use]
    fn propagate(self) -> Self;

    /// Sends `key`, as given, in the `Idempotency-Key` header, in place of any earlier value.
    ///
    /// A key that is blank, or holds a line break or another control character, makes `send` fail
    /// with a permanent builder error, and nothing is sent.
    #[must_use]
    fn idempotency_key(self, key: impl Display) -> Self;
}

impl RequestBuilderExt for RequestBuilder {
    fn propagate(self) -> Self {
        match Deadline::current() {
            Some(end) => replace(self, grpc_timeout::NAME, grpc_timeout::encode(end.remaining())),
            None => self,
        }
    }

    fn idempotency_key(self, key: impl Display) -> Self {
        let key = key.to_string();
        match HeaderValue::from_bytes(key.as_bytes()) {
            // Servers take a blank key for none, and would apply every repeat.
            Ok(value) if !key.trim().is_empty() => replace(self, IDEMPOTENCY_KEY, value),
            // A builder can only be made to fail by handing it something that it refuses.
            _ => self.header(IDEMPOTENCY_KEY, "\n"),
        }
    }
}

/// `RequestBuilder::header` would add a second line.
fn replace(request: RequestBuilder, name: &'static str, value: HeaderValue) -> RequestBuilder {
    request.headers(HeaderMap::from_iter([(HeaderName::from_static(name), value)]))
}
