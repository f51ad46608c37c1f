//! One call of a retried function, from its first attempt to its result.
//!
//! The expansion's loop runs an attempt (`sequential`, `hedged`) and hands the [`Outcome`] to a
//! [`Turn`], which returns the call's result or lets the loop go round. This file holds what a
//! successful call needs; `setback` holds the rest.

mod attempt;
mod hedged;
mod history;
mod outcome;
mod sequential;
mod setback;
mod turn;
mod wait;

pub use hedged::Race;
pub use outcome::{Outcome, TextOf};
pub use turn::{RetryEvent, Turn};

use std::marker::PhantomData;
use std::time::Duration;

use self::attempt::Attempt;
use self::history::History;
use self::outcome::Refusal;
use crate::context::{Frame, mark_enclosing_attempt};
use crate::guards::Lent;
use crate::report::CallReport;
use crate::site::Site;
use crate::time::{Span, Time};
use crate::{Breaker, Budget, Deadline, Policy, overrides};

#[doc(hidden)]
pub struct Call<'a> {
    site: &'static Site,
    policy: Policy,
    budget: Option<Lent<'a, Budget>>,
    breaker: Option<Lent<'a, Breaker>>,
    /// The earlier of the caller's deadline and the end of `timeout`.
    deadline: Time,
    deadline_is_timeout: bool,
    /// Whether some option needs to know when each attempt starts.
    timed: bool,
    keyed: bool,
    retry_nested: bool,
    /// Whether the enclosing attempt now carries this call's mark.
    marking: bool,
    phase: Phase,
    report: CallReport,
    attempts: u32,
    /// The attempt in flight; with hedging, the one that is not a hedge.
    attempt: Attempt<'a>,
    /// Made at the first setback, so that a successful call carries and allocates none of it.
    history: Option<Box<History<'a>>>,
}

#[derive(Clone, Copy)]
enum Phase {
    /// An attempt has begun.
    Running,
    /// The next attempt was refused, which ends the call.
    Refused(Refusal),
    /// The next attempt begins after a wait.
    Waiting,
}

/// Keeps a key borrowed, and so unchanged, without holding it across an await.
pub struct KeyBorrow<'a>(pub(crate) PhantomData<&'a ()>);

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(site: &'static Site, policy: Policy) -> Self {
        let unlimited = policy.unlimited;
        let policy = overrides::limit_attempts(policy);
        let Policy { timeout, attempt_timeout, hedge, reset_after, retry_for, .. } = policy;
        Self {
            site,
            policy,
            budget: (!unlimited).then(|| Lent::own(&site.budget)),
            breaker: None,
            deadline: Time::NEVER,
            deadline_is_timeout: false,
            timed: [timeout, attempt_timeout, hedge, reset_after, retry_for]
                .iter()
                .any(|d| d.is_set()),
            keyed: false,
            retry_nested: unlimited,
            marking: false,
            phase: Phase::Waiting,
            report: CallReport::started(site),
            attempts: 0,
            attempt: Attempt::idle(),
            history: None,
        }
    }

    #[inline]
    pub fn deadline(&mut self, deadline: Option<Deadline>) {
        self.deadline = deadline.map_or(Time::NEVER, |deadline| deadline.0);
        self.timed |= deadline.is_some();
    }

    #[inline]
    pub fn no_budget(&mut self) {
        self.budget = None;
    }

    #[inline]
    pub fn budget(&mut self, budget: Lent<'a, Budget>) {
        self.budget = Some(budget);
    }

    #[inline]
    pub fn breaker(&mut self, breaker: Lent<'a, Breaker>) {
        self.breaker = Some(breaker);
        self.timed = true;
    }

    #[inline]
    pub fn keyed(&mut self, _key: KeyBorrow<'a>) {
        self.keyed = true;
    }

    #[inline]
    pub fn retry_nested(&mut self) {
        self.retry_nested = true;
    }

    /// For `all_errors`, whose `Failure` tells the time taken, and `until`, whose last poll needs it.
    #[inline]
    pub fn measure(&mut self) {
        self.timed = true;
    }

    /// For a function that takes a `policy` and cannot hedge.
    #[inline]
    pub fn no_hedging(&mut self) {
        if self.policy.hedge.is_set() {
            self.site.report.ignored_hedge(self.site);
        }
    }

    /// Begins the first attempt, or a retry whose wait is over. The expansion calls it before its
    /// loop, where the compiler still knows the options and removes what they do not need.
    #[inline(always)]
    pub fn begin(&mut self) {
        self.phase = match if self.timed { self.begin_timed() } else { Ok(()) } {
            Ok(()) => {
                self.attempt.frame = self.next_frame();
                Phase::Running
            }
            Err(refusal) => Phase::Refused(refusal),
        };
    }

    #[inline(always)]
    fn begin_timed(&mut self) -> Result<(), Refusal> {
        let now = Time::now();
        if self.attempts == 0 {
            let end = now + self.policy.timeout;
            self.deadline_is_timeout = end <= self.deadline;
            self.deadline = self.deadline.min(end);
        }
        if !self.has_time(now) {
            return Err(Refusal::NoTime);
        }
        self.attempt.start(now, self.end_of_attempt(now), self.breaker.as_ref(), self.site)
    }

    #[inline(always)]
    fn has_time(&self, now: Time) -> bool {
        // A retry's wait was fitted to `min_attempt`, and its timer's rounding must not undo that.
        let rounding = if self.attempts == 0 { Duration::ZERO } else { wait::TIMER_LATENESS };
        let enough = |needed: Duration| now + needed.saturating_sub(rounding) <= self.deadline;
        now < self.deadline && self.policy.min_attempt.get().is_none_or(enough)
    }

    #[inline]
    fn end_of_attempt(&self, started: Time) -> Time {
        self.deadline.min(started + self.policy.attempt_timeout)
    }

    #[inline]
    fn next_frame(&mut self) -> Frame {
        self.attempts = self.attempts.saturating_add(1);
        Frame::for_attempt(self.attempts, self.keyed)
    }

    /// How old a reading of the clock may be when the budget or the breaker counts a success.
    #[inline]
    fn clock_tolerance(&self) -> Span {
        let budget = self.budget.as_ref().map_or(Span::NONE, |budget| budget.window.bucket_width());
        self.breaker.as_ref().map_or(budget, |breaker| budget.min(breaker.window.bucket_width()))
    }

    #[inline(always)]
    fn succeed(&mut self) {
        if self.budget.is_some() || self.breaker.is_some() {
            self.count_success();
        }
        self.set_mark(false);
        self.report.succeeded();
    }

    fn count_success(&mut self) {
        let attempt = self.ended_attempt();
        let now = attempt.recent_time();
        if let Some(permit) = &mut attempt.permit {
            permit.answered(now);
        }
        if let Some(budget) = &self.budget {
            budget.window.record_success(now);
        }
    }

    /// Passes the marks of pending attempts outward now, because the caller may cut this call
    /// before it gets another chance.
    #[inline]
    fn pass_marks_outward(&mut self, attempt_is_marked: bool) {
        self.set_mark(attempt_is_marked || self.history.as_ref().is_some_and(|h| h.marks_caller()));
    }

    #[inline]
    fn set_mark(&mut self, marking: bool) {
        if self.marking != marking {
            self.marking = marking;
            mark_enclosing_attempt(marking);
        }
    }
}
