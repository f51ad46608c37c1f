//! The error of a function with `all_errors`.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use crate::text::quote;
use crate::{Class, Classify, Interrupted, StopReason};

const MOST_ERRORS_KEPT: usize = 16;

/// Everything that went wrong in a call to a function with `all_errors`.
///
/// The body still returns `Result<T, E>`, and `E` needs no `From<Interrupted>`.
///
/// ```
/// use retry_runtime::{Failure, StopReason, retry};
/// use std::io;
///
/// #[retry(max = 2, timeout = "5s", all_errors, idempotent)]
/// async fn ping() -> Result<(), Failure<io::Error>> {
///     Err(io::ErrorKind::ConnectionRefused.into())
/// }
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let failure = ping().await.unwrap_err();
/// assert_eq!(failure.errors().len(), 3);
/// assert_eq!(failure.reason(), StopReason::OutOfAttempts);
/// # }
/// ```
pub struct Failure<E>(Box<Details<E>>);

struct Details<E> {
    errors: Vec<E>,
    interrupted: Option<Interrupted>,
    summary: Summary,
}

/// How a failed call ended.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub reason: StopReason,
    pub class: Class,
    pub attempts: u32,
    pub elapsed: Duration,
}

/// The errors of a call's attempts so far, in one word of the call's future.
#[doc(hidden)]
pub struct Errors<E>(Option<Box<Kept<E>>>);

struct Kept<E>(Vec<E>);

impl<E> Errors<E> {
    pub const NONE: Self = Self(None);

    pub(crate) fn push(&mut self, error: E) {
        let Kept(errors) = &mut **self.0.get_or_insert_with(|| Box::new(Kept(Vec::new())));
        if errors.len() == MOST_ERRORS_KEPT {
            // The first error stays, because it often caused the others.
            errors.remove(1);
        }
        errors.push(error);
    }

    pub(crate) fn fail(
        &mut self,
        summary: Summary,
        interrupted: Option<Interrupted>,
    ) -> Failure<E> {
        let errors = self.0.take().map_or_else(Vec::new, |kept| kept.0);
        Failure(Box::new(Details { errors, interrupted, summary }))
    }
}

impl<E> Failure<E> {
    /// The errors that attempts returned, oldest first: all of them up to 16, and beyond that the
    /// first and the latest 15. An attempt that was cut returned none.
    pub fn errors(&self) -> &[E] {
        &self.0.errors
    }

    /// Takes the [errors](Self::errors).
    pub fn into_errors(self) -> Vec<E> {
        self.0.errors
    }

    /// The last error that an attempt returned.
    pub fn last(&self) -> Option<&E> {
        self.0.errors.last()
    }

    /// What the runtime did, if it cut or refused the last attempt.
    pub fn interrupted(&self) -> Option<&Interrupted> {
        self.0.interrupted.as_ref()
    }

    /// How many attempts started. Zero means that nothing was sent.
    pub fn attempts(&self) -> u32 {
        self.0.summary.attempts
    }

    /// How long the call took, waits included.
    pub fn elapsed(&self) -> Duration {
        self.0.summary.elapsed
    }

    /// Why there was no further attempt.
    pub fn reason(&self) -> StopReason {
        self.0.summary.reason
    }
}

/// The class of whatever ended the call.
#[diagnostic::do_not_recommend]
impl<E> Classify for Failure<E> {
    fn classify(&self) -> Class {
        self.0.summary.class
    }
}

impl<E: fmt::Debug> fmt::Debug for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Failure")
            .field("reason", &self.reason())
            .field("attempts", &self.attempts())
            .field("elapsed", &self.elapsed())
            .field("interrupted", &self.interrupted())
            .field("errors", &self.errors())
            .finish()
    }
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { reason, attempts, elapsed, .. } = self.0.summary;
        let plural = if attempts == 1 { "" } else { "s" };
        write!(f, "gave up after {attempts} attempt{plural} in {elapsed:.1?} ({reason})")?;
        match (self.interrupted(), self.last()) {
            (Some(interrupted), _) => write!(f, ": {interrupted}"),
            (None, last) => last.map_or(Ok(()), |error| write!(f, ": {}", quote(error))),
        }
    }
}

impl<E: Error + 'static> Error for Failure<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self.interrupted() {
            Some(interrupted) => Some(interrupted),
            None => Some(self.last()?),
        }
    }
}
