//! One error type for everything that can go wrong in an HTTP call.

use std::error::Error;
use std::time::Duration;
use std::{fmt, mem};

use http::{HeaderMap, StatusCode};
use reqwest::{Response, Url};

use super::class::{self, Advice};
use crate::causes::chain;
use crate::context::Frame;
use crate::text::quote;
use crate::{Class, Classify, Interrupted};

/// An error status, a `reqwest::Error` or an [`Interrupted`].
///
/// Its `Display` and `Debug` leave out the URL's credentials, query and fragment, and the
/// response's headers and body, any of which may hold a secret.
///
/// ```
/// use retry_runtime::reqwest::{HttpError, ResponseExt};
/// use retry_runtime::retry;
///
/// #[retry(timeout = "5s", idempotent)]
/// async fn find(client: &reqwest::Client, url: &str) -> Result<Option<String>, HttpError> {
///     match client.get(url).send().await?.check_status().await {
///         Err(error) if error.status() == Some(reqwest::StatusCode::NOT_FOUND) => Ok(None),
///         response => Ok(Some(response?.text().await?)),
///     }
/// }
/// ```
pub struct HttpError(Box<Details>);

struct Details {
    cause: Cause,
    url: Option<Url>,
    /// Kept so that a 409 still has its class after the attempt has ended.
    repeats_key: bool,
}

enum Cause {
    Answer(Answer),
    Client(reqwest::Error),
    Interrupted(Interrupted),
}

struct Answer {
    status: StatusCode,
    advice: Advice,
    headers: HeaderMap,
    body: String,
}

impl HttpError {
    fn new(cause: Cause, url: Option<Url>) -> Self {
        let (url, repeats_key) = (url.and_then(without_secrets), Frame::current().repeats_key());
        Self(Box::new(Details { cause, url, repeats_key }))
    }

    pub(super) fn from_response(mut response: Response, body: &[u8]) -> Self {
        let answer = Answer {
            status: response.status(),
            advice: Advice::read(response.headers()),
            headers: mem::take(response.headers_mut()),
            body: String::from_utf8_lossy(body).into_owned(),
        };
        Self::new(Cause::Answer(answer), Some(response.url().clone()))
    }

    /// The status, if the server answered with an error.
    pub fn status(&self) -> Option<StatusCode> {
        self.answer().map(|answer| answer.status).or_else(|| self.as_reqwest()?.status())
    }

    /// How long the server asked its client to wait, whatever the status.
    pub fn hint(&self) -> Option<Duration> {
        self.answer()?.advice.hint
    }

    /// The headers of the response that `check_status` refused.
    pub fn headers(&self) -> Option<&HeaderMap> {
        Some(&self.answer()?.headers)
    }

    /// The start of the body of the response that `check_status` refused, read as UTF-8.
    pub fn body(&self) -> Option<&str> {
        Some(&self.answer()?.body)
    }

    /// The URL, without credentials, query or fragment.
    pub fn url(&self) -> Option<&Url> {
        self.0.url.as_ref()
    }

    /// The `reqwest::Error` that this was made from, without its URL.
    pub fn as_reqwest(&self) -> Option<&reqwest::Error> {
        if let Cause::Client(error) = &self.0.cause { Some(error) } else { None }
    }

    /// What the runtime did, if it ended the call.
    pub fn interrupted(&self) -> Option<&Interrupted> {
        if let Cause::Interrupted(why) = &self.0.cause { Some(why) } else { None }
    }

    fn answer(&self) -> Option<&Answer> {
        if let Cause::Answer(answer) = &self.0.cause { Some(answer) } else { None }
    }
}

/// `None` for a URL with no host: `user:password@host` parses as a scheme and a path.
fn without_secrets(mut url: Url) -> Option<Url> {
    url.set_username("").and(url.set_password(None)).ok()?;
    url.set_query(None);
    url.set_fragment(None);
    Some(url)
}

impl From<reqwest::Error> for HttpError {
    fn from(error: reqwest::Error) -> Self {
        let url = error.url().cloned();
        Self::new(Cause::Client(error.without_url()), url)
    }
}

impl From<Interrupted> for HttpError {
    fn from(interrupted: Interrupted) -> Self {
        Self::new(Cause::Interrupted(interrupted), None)
    }
}

#[diagnostic::do_not_recommend]
impl Classify for HttpError {
    fn classify(&self) -> Class {
        // An error that was made in a spawned task could not see the attempt.
        let repeats_key = self.0.repeats_key || Frame::current().repeats_key();
        match &self.0.cause {
            Cause::Answer(answer) => class::of_status(answer.status, answer.advice, repeats_key),
            Cause::Client(error) => class::of_error(error, repeats_key),
            Cause::Interrupted(interrupted) => interrupted.classify(),
        }
    }
}

impl fmt::Display for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.cause {
            Cause::Answer(Answer { status, .. }) => match status.canonical_reason() {
                Some(_) => write!(f, "HTTP {status}")?,
                None => write!(f, "HTTP {}", status.as_u16())?,
            },
            Cause::Client(error) => write!(f, "{error}")?,
            Cause::Interrupted(interrupted) => write!(f, "{interrupted}")?,
        }
        if let Some(url) = self.url() {
            write!(f, " for {url}")?;
        }
        // reqwest's own text does not say what happened. A parser's, though, may quote the body.
        let is_unparsed = |error: &reqwest::Error| {
            error.is_decode() && class::of_error(error, false) == Class::Permanent
        };
        let error = self.as_reqwest().filter(|error| !is_unparsed(error));
        match error.and_then(|error| chain(error).skip(1).last()) {
            Some(root_cause) => write!(f, ": {}", quote(&root_cause)),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpError")
            .field("message", &self.to_string())
            .field("class", &self.classify())
            .finish_non_exhaustive()
    }
}

impl Error for HttpError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        if let Some(interrupted) = self.interrupted() {
            return Some(interrupted);
        }
        // Reports print the whole chain, and a refused redirect nests an error whose URL cannot
        // be taken out.
        let error = self.as_reqwest()?;
        let mut nested = chain(error).filter_map(|link| link.downcast_ref::<reqwest::Error>());
        nested.all(|error| error.url().is_none()).then_some(error as _)
    }
}
