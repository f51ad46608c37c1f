//! What a call remembers once something has gone wrong, in it or in a call inside it.

use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::Settings;
use super::attempt::{Attempt, Refusal};
use super::wait::Waiter;
use crate::context::mark_enclosing_attempt;
use crate::decision::{Progress, Setback};
use crate::time::{Span, Time};
use crate::{Class, overrides};

pub(super) struct History<'a> {
    pub settings: Settings<'a>,
    pub began: Time,
    /// The earlier of the caller's deadline and the end of `timeout`.
    pub deadline: Time,
    /// How many have started.
    pub attempts: u32,
    /// Why the next did not.
    pub refusal: Option<Refusal>,
    pub progress: Progress,
    pub retries_paid: u32,
    /// The text of the last error, for an `Interrupted` to quote.
    pub last_error: Option<String>,
    pub wait: Waiter,
    /// The waits that a test scope skipped, which still count against the call's limits.
    pub skipped: Duration,

    /// Whether this call retried, hedged, or was told not to.
    pub acted: bool,
    /// Whether an attempt since the last wait was marked.
    pub inner_gave_up: bool,
    /// Whether the enclosing attempt now carries this call's mark.
    marking: bool,

    /// A hedge on its way into the race, or out of it.
    pub hedge: Option<Attempt<'a>>,
    pub others_pending: usize,
    /// When the latest attempt started, or never when no hedge may follow it.
    pub hedge_delay_from: Time,
    /// When a server said to come back, in an error that arrived while others were pending.
    not_before: Option<Time>,
}

impl<'a> History<'a> {
    #[cold]
    pub fn after(first: &Attempt<'a>, mut settings: Settings<'a>) -> Box<Self> {
        settings.policy = overrides::limit_attempts(settings.policy);
        Box::new(Self {
            began: first.started,
            deadline: settings.callers_deadline.min(first.started + settings.policy.timeout),
            settings,
            attempts: first.frame.number(),
            refusal: None,
            progress: Progress::default(),
            retries_paid: 0,
            last_error: None,
            wait: Waiter::default(),
            skipped: Duration::ZERO,
            acted: false,
            inner_gave_up: false,
            marking: false,
            hedge: None,
            others_pending: 0,
            hedge_delay_from: first.started,
            not_before: None,
        })
    }

    /// Begins `attempt` if it is a retry, once its wait is over. `false` if it was refused.
    #[cold]
    pub fn poll_begun(&mut self, attempt: &mut Attempt<'a>, cx: &mut Context<'_>) -> Poll<bool> {
        if self.wait.is_waiting() {
            ready!(self.wait.poll(cx));
            self.begin_retry(attempt);
        }
        Poll::Ready(self.refusal.is_none())
    }

    /// [`poll_begun`](Self::poll_begun), for `blocking`.
    #[cold]
    pub fn block_until_begun(&mut self, attempt: &mut Attempt<'a>) -> bool {
        if self.wait.is_waiting() {
            self.wait.block();
            self.begin_retry(attempt);
        }
        self.refusal.is_none()
    }

    fn begin_retry(&mut self, attempt: &mut Attempt<'a>) {
        let number = self.attempts.saturating_add(1);

        match attempt.begin(&self.settings, number, self.deadline, Span::NONE) {
            Ok(()) => (self.attempts, self.hedge_delay_from) = (number, attempt.started),
            Err(refusal) => self.refusal = Some(refusal),
        }
    }

    #[cold]
    pub fn succeeded(&mut self, mut attempt: Attempt<'a>) {
        attempt.succeed(&self.settings);
        self.set_mark(false);
    }

    #[cold]
    pub fn pass_marks_outward(&mut self, pending_is_marked: bool) {
        self.set_mark(pending_is_marked || self.acted || self.inner_gave_up);
    }

    pub fn set_mark(&mut self, marking: bool) {
        if self.marking != marking {
            self.marking = marking;
            mark_enclosing_attempt(marking);
        }
    }

    /// An error cannot end the call while others are pending, but it may forbid more hedges.
    pub fn await_others(&mut self, class: Class, now: Time) {
        if class != Class::Transient {
            self.hedge_delay_from = Time::Never;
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
