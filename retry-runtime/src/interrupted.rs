//! The error of a call that the runtime itself ended.

use std::fmt;

use crate::{Class, Classify};

/// The runtime ended the call, so the body has no error to return.
///
/// A function with a time limit, a breaker or a `policy` returns this through
/// `From<Interrupted>`.
///
/// ```
/// use retry_runtime::{Classify, Interrupted, retry};
///
/// #[derive(Debug, Classify)]
/// #[classify(transparent)]
/// struct Stopped(Interrupted);
/// # impl From<Interrupted> for Stopped { fn from(why: Interrupted) -> Self { Self(why) } }
///
/// #[retry(timeout = "1s", idempotent)]
/// async fn hang() -> Result<(), Stopped> {
///     std::future::pending().await
/// }
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let Stopped(why) = hang().await.unwrap_err();
/// assert!(matches!(why, Interrupted::DeadlineExceeded { .. }));
/// assert_eq!(why.attempts(), 1); // Something was sent, so the outcome is unknown.
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Interrupted {
    /// The caller's deadline or the `timeout` ran out. Its class is [`Class::DeadlineExceeded`].
    #[error("deadline exceeded{}", SoFar(*attempts, last_error))]
    #[non_exhaustive]
    DeadlineExceeded {
        /// See [`Interrupted::attempts`].
        attempts: u32,
        /// See [`Interrupted::last_error`].
        last_error: Option<String>,
    },
    /// The last attempt reached its `attempt_timeout`. Its class is [`Class::Transient`].
    #[error("attempt timed out{}", SoFar(*attempts, last_error))]
    #[non_exhaustive]
    AttemptTimedOut {
        /// See [`Interrupted::attempts`].
        attempts: u32,
        /// See [`Interrupted::last_error`].
        last_error: Option<String>,
    },
    /// The breaker refused the attempt. Its class is [`Class::Exhausted`].
    #[error("circuit breaker is open{}", SoFar(*attempts, last_error))]
    #[non_exhaustive]
    CircuitOpen {
        /// See [`Interrupted::attempts`].
        attempts: u32,
        /// See [`Interrupted::last_error`].
        last_error: Option<String>,
    },
}

impl Interrupted {
    /// How many attempts started. Zero means that nothing was sent; otherwise the outcome is
    /// unknown.
    pub fn attempts(&self) -> u32 {
        self.so_far().0
    }

    /// The text of the last error that the body returned, if there was one and it is `Display`.
    pub fn last_error(&self) -> Option<&str> {
        self.so_far().1.as_deref()
    }

    fn so_far(&self) -> SoFar<'_> {
        let (Self::DeadlineExceeded { attempts, last_error }
        | Self::AttemptTimedOut { attempts, last_error }
        | Self::CircuitOpen { attempts, last_error }) = self;
        SoFar(*attempts, last_error)
    }
}

#[diagnostic::do_not_recommend]
impl Classify for Interrupted {
    fn classify(&self) -> Class {
        match self {
            Self::DeadlineExceeded { .. } => Class::DeadlineExceeded,
            Self::AttemptTimedOut { .. } => Class::Transient,
            Self::CircuitOpen { .. } => Class::Exhausted,
        }
    }
}

struct SoFar<'a>(u32, &'a Option<String>);

impl fmt::Display for SoFar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str(" (no attempt started)")?,
            1 => f.write_str(" (1 attempt started)")?,
            attempts => write!(f, " ({attempts} attempts started)")?,
        }
        self.1.as_ref().map_or(Ok(()), |error| write!(f, "; last error: {error}"))
    }
}
