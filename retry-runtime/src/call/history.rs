//! What a call remembers once an attempt has not succeeded.

use std::time::Duration;

use super::Call;
use super::attempt::Attempt;
use super::wait::PendingWait;
use crate::Class;
use crate::decision::{Progress, Setback};
use crate::time::Time;

#[derive(Default)]
pub(super) struct History<'a> {
    pub began: Time,
    pub progress: Progress,
    pub retries_paid: u32,
    /// The text of the last error, for an `Interrupted` to quote.
    pub last_error: Option<String>,
    /// Whether this call retried, hedged, or was told not to.
    pub acted: bool,
    /// Whether an attempt since the last wait was marked.
    pub inner_gave_up: bool,
    pub wait: Option<PendingWait>,
    /// The waits that a test scope skipped, which still count against the call's limits.
    pub skipped: Duration,

    /// A hedge on its way into the race, or out of it.
    pub hedge: Option<Attempt<'a>>,
    pub others_pending: usize,
    /// When the latest attempt started, or never when no hedge may follow it.
    pub hedge_delay_from: Time,
    /// When a server said to come back, in an error that arrived while others were pending.
    not_before: Option<Time>,
}

impl History<'_> {
    #[inline]
    pub fn marks_caller(&self) -> bool {
        self.acted || self.inner_gave_up
    }

    /// An error cannot end the call while others are pending, but it may forbid more hedges.
    pub fn await_others(&mut self, class: Class, now: Time) {
        if class != Class::Transient {
            self.hedge_delay_from = Time::NEVER;
        }
        if let Class::RetryAfter(hint) = class {
            self.not_before = self.not_before.max(Some(now + hint));
        }
    }

    pub fn with_earlier_hint(&mut self, setback: Setback, now: Time) -> Setback {
        let earlier = self.not_before.take().map(|at| at.since(now));
        match (setback, earlier) {
            (Setback::Failed(Class::Transient), Some(earlier)) => {
                Setback::Failed(Class::RetryAfter(earlier))
            }
            (Setback::Failed(Class::RetryAfter(hint)), Some(earlier)) => {
                Setback::Failed(Class::RetryAfter(hint.max(earlier)))
            }
            _ => setback,
        }
    }
}

impl<'a> Call<'a> {
    pub(super) fn history(&mut self) -> &mut History<'a> {
        let began = self.attempt.started;
        self.history.get_or_insert_with(|| Box::new(History { began, ..History::default() }))
    }

    /// The attempt that just ended.
    #[inline]
    pub(super) fn ended_attempt(&mut self) -> &mut Attempt<'a> {
        let hedge = self.history.as_mut().and_then(|history| history.hedge.as_mut());
        hedge.unwrap_or(&mut self.attempt)
    }
}
