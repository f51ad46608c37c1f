//! One call of a retried function, from its first attempt to its result.
//!
//! The expansion's loop runs an attempt (`sequential`, `hedged`) and hands the [`Outcome`] to a
//! [`Turn`], which returns the call's result or lets the loop go round. This file holds what a
//! successful call needs; `history` and `setback` hold the rest.

mod attempt;
mod hedged;
mod history;
mod outcome;
mod sequential;
mod setback;
mod settings;
mod slot;
mod turn;
mod wait;

pub use hedged::Race;
pub use outcome::{Outcome, TextOf};
pub use settings::{KeyBorrow, Settings};
pub use slot::{Slot, Timed, Untimed};
pub use turn::{RetryEvent, Turn};

use std::mem::{self, ManuallyDrop};
use std::task::{Context, Poll};

use self::attempt::Attempt;
use self::history::History;

use crate::report::CallReport;

#[doc(hidden)]
pub struct Call<'a, S, A> {
    /// A closure, so that the options which are literals take no room in the future, and the
    /// compiler removes the code of those that are absent.
    settings: S,
    /// The attempt in flight; with hedging, the one that is not a hedge.
    attempt: A,
    /// Made when first needed, so that a call in which nothing fails allocates none of it.
    history: ManuallyDrop<Option<Box<History<'a>>>>,
    report: CallReport,
}

impl<'a, S: Fn() -> Settings<'a>, A: Slot<'a>> Call<'a, S, A> {
    #[inline(always)]
    pub fn new(settings: S) -> Self {
        let report = CallReport::started(settings().site);
        Self { settings, attempt: A::IDLE, history: ManuallyDrop::new(None), report }
    }

    /// Begins the first attempt. It is not part of `new`, because moving a call is slow.
    #[inline(always)]
    pub fn begin(&mut self) {
        let settings = self.settings();
        debug_assert!(A::IS_TIMED || !settings.is_timed(), "the macro chose the wrong slot");
        let (deadline, timeout) = (settings.callers_deadline, settings.policy.timeout);
        if let Err(refusal) =
            self.attempt.with(|first| first.begin(&settings, 1, deadline, timeout))
        {
            self.history().refusal = Some(refusal);
        }
    }

    #[inline(always)]
    fn settings(&self) -> Settings<'a> {
        (self.settings)()
    }

    /// Ready with `true` when the attempt has begun, and with `false` when it has been refused.
    #[inline(always)]
    fn poll_begun(&mut self, cx: &mut Context<'_>) -> Poll<bool> {
        match &mut *self.history {
            None => Poll::Ready(true),
            Some(history) => self.attempt.with(|attempt| history.poll_begun(attempt, cx)),
        }
    }

    #[cold]
    fn history(&mut self) -> &mut History<'a> {
        let settings = &self.settings;
        self.history
            .get_or_insert_with(|| self.attempt.with(|first| History::after(first, settings())))
    }

    /// Takes the attempt that an outcome is about, and gives the history to settle it with.
    #[cold]
    fn take_ended(&mut self) -> (Attempt<'a>, &mut History<'a>) {
        let hedge = self.history().hedge.take();
        let original = || self.attempt.with(|attempt| mem::replace(attempt, Attempt::IDLE));
        (hedge.unwrap_or_else(original), self.history())
    }

    #[inline(always)]
    fn succeed(&mut self) {
        if self.history.is_none() {
            let settings = self.settings();
            self.attempt.with(|attempt| attempt.succeed(&settings));
        } else {
            let (attempt, history) = self.take_ended();
            history.succeeded(attempt);
        }
        self.report.succeeded();
    }

    /// Passes the marks of pending attempts outward now, because the caller may cut this call
    /// before it gets another chance.
    #[inline(always)]
    fn pass_marks_outward(&mut self, pending_is_marked: bool) {
        if pending_is_marked || self.history.is_some() {
            self.history().pass_marks_outward(pending_is_marked);
        }
    }
}

/// By hand, so that a call with no history tests for one in line and calls no destructor.
impl<S, A> Drop for Call<'_, S, A> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.history.is_some() {
            drop(self.history.take());
        }
    }
}
