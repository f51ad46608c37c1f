//! What comes of trying to run an attempt.

use std::fmt::Display;
use std::ops::Deref;

pub struct Outcome<R>(pub(super) Event<R>);

pub(super) enum Event<R> {
    Returned(R),
    /// The attempt reached its end, and was dropped.
    Cut,
    /// The attempt did not start. The history knows why.
    Refused,
    /// A hedge has been granted, and needs its arguments.
    HedgeDue,
}

/// Gives an error's text, if its type has one.
pub type TextOf<E> = fn(&E) -> Option<&dyn Display>;

// Method resolution finds this `text` when `E: Display`, and otherwise goes on through `Deref`.
impl<T, E: Display> Outcome<Result<T, E>> {
    #[inline]
    pub fn text(&self) -> TextOf<E> {
        |error| Some(error)
    }
}

pub struct NoText;

impl NoText {
    #[inline]
    pub fn text<E>(&self) -> TextOf<E> {
        |_| None
    }
}

impl<R> Deref for Outcome<R> {
    type Target = NoText;

    #[inline]
    fn deref(&self) -> &NoText {
        &NoText
    }
}
