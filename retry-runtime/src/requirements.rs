//! What `#[retry]` requires of your types.
//!
//! These traits exist to word compile errors, and are listed so that you can look up a name that
//! one mentions. Each is already implemented wherever it can be: never implement or call them.

use std::error::Error;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use crate::__private::{Fresh, Site};
use crate::call::{Call, KeyBorrow, Outcome, Settings, Slot, TextOf, Turn};
use crate::causes::{Found, Link};
use crate::guards::{Guard, Lent};
use crate::{Class, Failure, Interrupted};

/// The function returns a `Result`, under any alias.
#[diagnostic::on_unimplemented(
    message = "`#[retry]` needs a `Result`, but this returns `{Self}`",
    label = "not a `Result`",
    note = "without an error, a failed attempt looks like a successful one",
    note = "return `Result<{Self}, E>`; to poll for a value, add `until = |value| ..`"
)]
pub trait IsResult<T, E>: Sized {
    #[doc(hidden)]
    fn turn<'c, 'a, S: Fn() -> Settings<'a>, A: Slot<'a>>(
        text: TextOf<E>,
        outcome: Outcome<Self>,
        call: &'c mut Call<'a, S, A>,
    ) -> Turn<'c, 'a, S, A, T, E>;
    #[doc(hidden)]
    fn wrap(result: Result<T, E>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E> IsResult<T, E> for Result<T, E> {
    #[inline]
    fn turn<'c, 'a, S: Fn() -> Settings<'a>, A: Slot<'a>>(
        text: TextOf<E>,
        outcome: Outcome<Self>,
        call: &'c mut Call<'a, S, A>,
    ) -> Turn<'c, 'a, S, A, T, E> {
        Turn::new(text, outcome, call)
    }

    #[inline]
    fn wrap(result: Self) -> Self {
        result
    }
}

/// A function with `all_errors` returns `Result<T, Failure<E>>`.
#[diagnostic::on_unimplemented(
    message = "with `all_errors` the function returns `Result<T, Failure<E>>`, not `{Self}`",
    label = "its error is not a `Failure`",
    note = "a bare `E` has no room for the other attempts' errors, or for a timeout",
    note = "wrap the error type in `retry_runtime::Failure<..>`; the body still returns `Result<T, E>`"
)]
pub trait IsResultOfFailure<T, E> {
    #[doc(hidden)]
    fn wrap(result: Result<T, Failure<E>>) -> Self;
    #[doc(hidden)]
    fn body_type() -> Result<T, E> {
        crate::__private::never()
    }
}

#[diagnostic::do_not_recommend]
impl<T, E, R: sealed::Is<Result<T, Failure<E>>>> IsResultOfFailure<T, E> for R {
    #[inline]
    fn wrap(result: Result<T, Failure<E>>) -> Self {
        R::from_same(result)
    }
}

/// The error type of a function with a time limit, a breaker or a `policy` is
/// `From<Interrupted>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot report a timeout or an open breaker",
    label = "needs `From<retry_runtime::Interrupted>`",
    note = "when the runtime cuts or refuses an attempt, the body has no error to return",
    note = "for your own error type, add a variant: `#[classify(transparent)] Interrupted(#[from] Interrupted)`",
    note = "for any other, add `all_errors` and return `Result<T, Failure<{Self}>>`"
)]
pub trait FromInterrupted {
    #[doc(hidden)]
    fn convert(interrupted: Interrupted) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: From<Interrupted>> FromInterrupted for E {
    fn convert(interrupted: Interrupted) -> Self {
        interrupted.into()
    }
}

/// An argument that the body may consume or change is `Clone`.
#[diagnostic::on_unimplemented(
    message = "each attempt needs its own copy of this argument, but `{Self}` is not `Clone`",
    label = "the body may consume or change this",
    note = "a retry would otherwise see what the last attempt left of it",
    note = "derive `Clone` for it, or take a reference",
    note = "or name it in `keep(..)`, if changes to it are meant to carry over"
)]
pub trait CloneForEachAttempt: Sized {
    #[doc(hidden)]
    fn fresh(&self) -> Fresh<Self>;
}

impl<T: Clone> CloneForEachAttempt for T {
    #[inline]
    fn fresh(&self) -> Fresh<Self> {
        Fresh(self.clone())
    }
}

/// An idempotency key is `Display`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an idempotency key, because it is not `Display`",
    label = "a key is text that every attempt sends",
    note = "a key that can be missing, such as an `Option`, leaves some repeats unrecognised",
    note = "take a `String`, a UUID or an `IdempotencyKey`, or write `generate_key = key`"
)]
pub trait KeyIsDisplay {
    #[doc(hidden)]
    #[inline]
    fn borrow_key(&self) -> KeyBorrow<'_> {
        KeyBorrow(PhantomData)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Display + ?Sized> KeyIsDisplay for T {}

/// `when` returns `bool` or [`Class`].
#[diagnostic::on_unimplemented(
    message = "`when` must return `bool` or `Class`, not `{Self}`",
    label = "return `true` for an error that is worth retrying"
)]
pub trait BoolOrClass {
    #[doc(hidden)]
    fn into_class(self) -> Option<Class>;
}

impl BoolOrClass for bool {
    fn into_class(self) -> Option<Class> {
        Some(if self { Class::Transient } else { Class::Permanent })
    }
}

impl BoolOrClass for Class {
    fn into_class(self) -> Option<Class> {
        Some(self)
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl BoolOrClass for Found {
    fn into_class(self) -> Option<Class> {
        self.0
    }
}

/// The error type of a function with `causes(..)` dereferences to `dyn Error`, as those of anyhow
/// and eyre and boxed errors do.
#[diagnostic::on_unimplemented(
    message = "`causes(..)` is for anyhow, eyre and boxed errors, not `{Self}`",
    label = "does not dereference to `dyn Error`",
    note = "remove `causes(..)`, and derive `Classify` for the error type or write `when = |e| ..`"
)]
pub trait ErasedError {
    #[doc(hidden)]
    fn outermost(&self) -> Link<'_>;
}

#[diagnostic::do_not_recommend]
impl<E: Deref<Target: DynError>> ErasedError for E {
    fn outermost(&self) -> Link<'_> {
        (**self).link()
    }
}

use sealed::DynError;

mod sealed {
    /// Hides a type from the compiler, which would quote an `impl` that names it as a near miss.
    pub trait Is<T> {
        fn from_same(value: T) -> Self;
    }

    impl<T> Is<T> for T {
        #[inline]
        fn from_same(value: T) -> Self {
            value
        }
    }

    pub trait DynError {
        fn link(&self) -> super::Link<'_>;
    }
}

macro_rules! dyn_error {
    ($($type:ty),*) => {$(
        impl DynError for $type {
            fn link(&self) -> Link<'_> {
                self
            }
        }
    )*};
}

dyn_error!(dyn Error, dyn Error + Send, dyn Error + Send + Sync);

/// An expression for `max` is an integer. A negative one counts as 0.
#[diagnostic::on_unimplemented(
    message = "`max` is a number of retries, not `{Self}`",
    label = "expected an integer, or `unlimited`"
)]
pub trait RetryCount {
    #[doc(hidden)]
    fn retries(self) -> u32;
}

macro_rules! retry_count {
    ($($integer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl RetryCount for $integer {
            #[inline]
            fn retries(self) -> u32 {
                (self as i128).clamp(0, u32::MAX.into()) as u32
            }
        }
    )*};
}

retry_count!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// A computed `budget` or `breaker` is a reference or an `Arc`, which other calls can share.
#[diagnostic::on_unimplemented(
    message = "this gives each call a `{Self}` of its own, which no other call shares",
    label = "expected a reference or an `Arc`",
    note = "a budget or breaker that is new on each call never sees a second failure, so it protects nothing",
    note = "keep it in a `static` or a field, and name that"
)]
pub trait SharedBetweenCalls<G> {
    #[doc(hidden)]
    fn lend<'a>(&'a self, site: &'static Site) -> Lent<'a, G>;
}

#[diagnostic::do_not_recommend]
impl<G: Guard> SharedBetweenCalls<G> for &G {
    #[inline]
    fn lend<'a>(&'a self, _: &'static Site) -> Lent<'a, G> {
        Lent::Shared(self)
    }
}

#[diagnostic::do_not_recommend]
impl<G: Guard> SharedBetweenCalls<G> for &Arc<G> {
    #[inline]
    fn lend<'a>(&'a self, _: &'static Site) -> Lent<'a, G> {
        Lent::Shared(self)
    }
}

/// An `Arc` that nothing else owns would die with the call. The function keeps the first such one
/// and uses it in place of the rest.
#[diagnostic::do_not_recommend]
impl<G: Guard> SharedBetweenCalls<G> for Arc<G> {
    #[inline]
    fn lend<'a>(&'a self, site: &'static Site) -> Lent<'a, G> {
        let adopted = || {
            site.report.unshared(site, G::OPTION);
            Lent::own(&**G::adopted_by(site).get_or_init(|| Arc::clone(self)))
        };
        if Arc::strong_count(self) > 1 { Lent::Shared(self) } else { adopted() }
    }
}

/// The field of a `#[classify(retry_after)]` variant is a `Duration` or an `Option<Duration>`.
#[diagnostic::on_unimplemented(
    message = "`retry_after` reads a `Duration` or an `Option<Duration>`, not `{Self}`",
    label = "a bare number has no unit: store a `Duration`"
)]
pub trait DurationOrOption {
    #[doc(hidden)]
    fn class(&self) -> Class;
}

#[diagnostic::do_not_recommend]
impl DurationOrOption for Duration {
    fn class(&self) -> Class {
        Class::RetryAfter(*self)
    }
}

#[diagnostic::do_not_recommend]
impl DurationOrOption for Option<Duration> {
    fn class(&self) -> Class {
        self.map_or(Class::Transient, Class::RetryAfter)
    }
}
