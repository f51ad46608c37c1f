//! The moment after which nobody wants the answer.

use std::fmt;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use crate::Interrupted;
use crate::context::{inherited_deadline, with_deadline};
use crate::time::{Time, Timer};

/// The moment after which nobody wants the answer, on tokio's clock.
///
/// ```
/// use retry_runtime::Deadline;
/// use std::time::Duration;
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let deadline = Deadline::after(Duration::from_secs(3));
/// tokio::time::sleep(Duration::from_secs(1)).await;
/// assert_eq!(deadline.remaining(), Duration::from_secs(2));
/// # }
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deadline(pub(crate) Time);

impl Deadline {
    /// The deadline `duration` from now. More than 30 years counts as 30 years.
    pub fn after(duration: Duration) -> Self {
        Self(Time::now() + duration)
    }

    /// The deadline at an `Instant`, the standard library's or tokio's.
    #[inline]
    pub fn at(instant: impl Into<Instant>) -> Self {
        Self(Time::at(instant.into().into_std()))
    }

    /// The time left, or zero once the deadline has passed.
    pub fn remaining(self) -> Duration {
        self.0.since(Time::now())
    }

    /// The earliest end of the attempts and [scopes](Self::scope) that enclose the caller.
    pub fn current() -> Option<Self> {
        inherited_deadline().if_ever().map(Self)
    }

    /// Runs `future` with this deadline as the [current](Self::current) one, and drops it when the
    /// deadline comes. A spawned task inherits nothing, so this is how a deadline gets there.
    ///
    /// # Errors
    ///
    /// [`Interrupted::DeadlineExceeded`]. It counts no attempt if the deadline had already passed,
    /// in which case `future` never ran.
    ///
    /// ```
    /// use retry_runtime::Deadline;
    /// use std::time::Duration;
    ///
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
    /// let deadline = Deadline::after(Duration::from_secs(3));
    /// let task = tokio::spawn(deadline.scope(async { Deadline::current() }));
    /// assert_eq!(task.await.unwrap(), Ok(Some(deadline)));
    /// # }
    /// ```
    pub async fn scope<F: IntoFuture>(self, future: F) -> Result<F::Output, Interrupted> {
        let exceeded = |attempts| Err(Interrupted::DeadlineExceeded { attempts, last_error: None });
        if self.remaining().is_zero() {
            return exceeded(0);
        }
        let mut future = pin!(future.into_future());
        let mut timer = pin!(Timer::unset());
        poll_fn(|cx| match with_deadline(self.0, || future.as_mut().poll(cx)) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => timer.as_mut().poll_until(self.0, cx).map(|()| exceeded(1)),
        })
        .await
    }
}

impl fmt::Debug for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deadline").field("remaining", &self.remaining()).finish()
    }
}

/// Something that `deadline_from` can read a deadline from, such as a request context.
///
/// ```
/// use retry_runtime::{Deadline, HasDeadline};
///
/// struct Ctx {
///     user: String,
///     deadline: Deadline,
/// }
///
/// impl HasDeadline for Ctx {
///     fn deadline(&self) -> Option<Deadline> {
///         Some(self.deadline)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`deadline_from` cannot read a deadline from `{Self}`",
    label = "not a `Deadline`, an `Instant`, a `SystemTime` or a type with `HasDeadline`",
    note = "a deadline is a moment: a `Duration` would start again in every layer, and outlast the caller",
    note = "for a `Duration`, write `timeout = ..`",
    note = "for your own context type, implement `retry_runtime::HasDeadline`"
)]
pub trait HasDeadline {
    /// The deadline, or `None` for no limit.
    fn deadline(&self) -> Option<Deadline>;
}

macro_rules! has_deadline {
    ($([$($generics:tt)*] $type:ty: |$value:ident| $deadline:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> HasDeadline for $type {
            #[inline]
            fn deadline(&self) -> Option<Deadline> {
                let $value = self;
                $deadline
            }
        }
    )*};
}

has_deadline! {
    [] Deadline: |deadline| Some(*deadline);
    [] Instant: |instant| Some(Deadline::at(*instant));
    [] std::time::Instant: |instant| Some(Deadline::at(*instant));
    [] SystemTime: |time| {
        Some(Deadline::after(time.duration_since(SystemTime::now()).unwrap_or_default()))
    };
    [T: HasDeadline] Option<T>: |option| option.as_ref()?.deadline();
    [T: HasDeadline + ?Sized] &T: |pointer| T::deadline(pointer);
    [T: HasDeadline + ?Sized] &mut T: |pointer| T::deadline(pointer);
    [T: HasDeadline + ?Sized] Box<T>: |pointer| T::deadline(pointer);
    [T: HasDeadline + ?Sized] Arc<T>: |pointer| T::deadline(pointer);
    [T: HasDeadline + ?Sized] Rc<T>: |pointer| T::deadline(pointer);
}
