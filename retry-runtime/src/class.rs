//! What kind of failure an error is.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

/// The kind of a failure, which decides whether it is retried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// The same request would fail again. Not retried, and healthy for a breaker: the dependency
    /// answered.
    Permanent,
    /// May succeed next time. Retried, and a failure for a breaker.
    Transient,
    /// The server said when to come back. Retried after this hint plus the jittered backoff, and a
    /// failure for a breaker.
    RetryAfter(Duration),
    /// A lower layer already retried, or said "do not retry". Not retried, here or by any caller,
    /// and a failure for a breaker.
    Exhausted,
    /// Time ran out. Not retried; a breaker counts it as an attempt that was cut.
    DeadlineExceeded,
}

/// An error that knows its [`Class`].
///
/// [Derive it](macro@crate::Classify), or write it:
///
/// ```
/// use retry_runtime::{Class, Classify};
///
/// struct ApiError(u16);
///
/// impl Classify for ApiError {
///     fn classify(&self) -> Class {
///         if self.0 == 503 { Class::Transient } else { Class::Permanent }
///     }
/// }
///
/// assert_eq!(ApiError(503).classify(), Class::Transient);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say which errors are worth retrying",
    label = "needs `Classify`, `causes(..)` or `when`",
    note = "a guess would repeat a declined payment, or give up on a dropped connection",
    note = "for your own error type: `#[derive(retry_runtime::Classify)]`",
    note = "for anyhow, eyre or a boxed error, list the types to look for: `causes(std::io::Error)`",
    note = "or decide in the attribute: `when = |e| ..`; `when = |_| true` retries every error"
)]
pub trait Classify {
    /// The class of this error.
    fn classify(&self) -> Class;
}

macro_rules! classify_pointee {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Classify + ?Sized> Classify for $pointer {
            fn classify(&self) -> Class {
                (**self).classify()
            }
        }
    )*};
}

classify_pointee!(&T, Box<T>, Arc<T>);

#[diagnostic::do_not_recommend]
impl Classify for Infallible {
    fn classify(&self) -> Class {
        match *self {}
    }
}
