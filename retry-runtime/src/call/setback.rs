//! What a call does when an attempt does not succeed: it tells the breaker, asks for the decision,
//! pays the budget, marks its caller and reports.

use std::fmt::Display;
use std::mem;
use std::time::Duration;

use tokio::time::Instant;

use super::Call;
use super::attempt::Attempt;
use super::outcome::Refusal;
use super::wait::PendingWait;
use crate::context::inherited_deadline;
use crate::decision::{Progress, Setback, Situation, Wait, decide};
use crate::failure::Summary;
use crate::report::Moment;
use crate::text::quote;
use crate::time::{later, tighter};
use crate::{BreakerState, Class, Classify, Interrupted, StopReason, overrides};

/// Later retries are free, so that the budget never ends a long, patient loop midway.
const RETRIES_PAID_FOR: u32 = 5;

/// A server that was told the attempt's limit may report it this much before our own timer does.
const OWN_LIMIT_ECHO: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct History<'a> {
    began: Option<Instant>,
    progress: Progress,
    retries_paid: u32,
    /// The text of the last error, for an `Interrupted` to quote.
    last_error: Option<String>,
    /// Whether this call retried, hedged, or was told not to.
    acted: bool,
    /// Whether an attempt since the last wait was marked.
    inner_gave_up: bool,
    pub wait: Option<PendingWait>,
    /// The waits that a test scope skipped, which still count against the call's limits.
    skipped: Duration,

    /// A hedge on its way into the race, or out of it.
    pub hedge: Option<Attempt<'a>>,
    pub others_pending: usize,
    /// When the latest attempt started; `None` when no hedge may follow it.
    pub hedge_delay_from: Option<Instant>,
    /// When a server said to come back, in an error that arrived while others were pending.
    not_before: Option<Instant>,
}

impl History<'_> {
    #[inline]
    pub fn marks_caller(&self) -> bool {
        self.acted || self.inner_gave_up
    }
}

/// What follows a setback.
#[derive(Clone, Copy)]
pub(super) enum Sequel {
    Retry(Moment),
    /// Other attempts are in flight.
    KeepWaiting,
    Stop(Summary),
}

impl<'a> Call<'a> {
    pub(super) fn history(&mut self) -> &mut History<'a> {
        let began = self.attempt.started;
        self.history.get_or_insert_with(|| {
            Box::new(History { began, hedge_delay_from: began, ..History::default() })
        })
    }

    /// The attempt that just ended.
    pub(super) fn ended_attempt(&mut self) -> &mut Attempt<'a> {
        let hedge = self.history.as_mut().and_then(|history| history.hedge.as_mut());
        hedge.unwrap_or(&mut self.attempt)
    }

    /// Makes the hedge that succeeded, if it was one, the call's attempt.
    pub(super) fn adopt_answered_hedge(&mut self) {
        if let Some(hedge) = self.history().hedge.take() {
            self.attempt = hedge;
        }
    }

    /// The body returned an error; `class` is `None` when no listed cause matched.
    pub(super) fn failed(&mut self, class: Option<Class>, text: Option<&dyn Display>) -> Sequel {
        if self.timed {
            self.history().last_error = text.map(quote);
        }
        self.settle(class.map_or(Setback::Unrecognised, Setback::Failed), text)
    }

    pub(super) fn unfinished(&mut self) -> Sequel {
        // It was an answer all the same, so it ends the race and makes up for earlier failures.
        self.history();
        self.adopt_answered_hedge();
        let history = self.history();
        (history.others_pending, history.acted, history.inner_gave_up) = (0, false, false);
        let sequel = self.settle(Setback::Unfinished, None);
        self.set_mark(false);
        sequel
    }

    pub(super) fn cut(&mut self) -> (Interrupted, Sequel) {
        let (attempts, last_error) = self.so_far();
        let deadline = self.deadline;
        let interrupted = if self.ended_attempt().end == deadline {
            Interrupted::DeadlineExceeded { attempts, last_error }
        } else {
            Interrupted::AttemptTimedOut { attempts, last_error }
        };
        let sequel = self.settle(Setback::Failed(interrupted.classify()), Some(&interrupted));
        (interrupted, sequel)
    }

    pub(super) fn refused(&mut self, refusal: Refusal) -> (Interrupted, Sequel) {
        let (attempts, last_error) = self.so_far();
        let (interrupted, reason) = match refusal {
            Refusal::NoTime => {
                (Interrupted::DeadlineExceeded { attempts, last_error }, StopReason::NoTime)
            }
            Refusal::Breaker => {
                (Interrupted::CircuitOpen { attempts, last_error }, StopReason::Breaker)
            }
        };
        let sequel = self.stop(reason, interrupted.classify(), Instant::now(), Some(&interrupted));
        (interrupted, sequel)
    }

    /// No attempt has answered for the `hedge` delay. A hedge that is granted waits in the history
    /// for its body; after one that is refused, the call waits for the attempts that it has.
    pub(super) fn grant_hedge(&mut self, marked: bool, key_generated: bool) -> bool {
        let now = Instant::now();
        let granted = self.ask(Setback::Slow, now, marked, key_generated).and_then(|_| {
            let attempt = self.admit(now).ok_or(StopReason::Breaker)?;
            self.pay(now).map(|()| attempt)
        });
        match granted {
            Ok(mut attempt) => {
                attempt.frame = self.next_frame();
                self.site.report.hedging(self.site, &self.moment(now, Duration::ZERO));
                let history = self.history();
                history.progress.retries = history.progress.retries.saturating_add(1);
                (history.hedge, history.hedge_delay_from) = (Some(attempt), Some(now));
                history.acted = true;
                self.set_mark(true);
                true
            }
            Err(reason) => {
                self.site.report.hedge_refused(
                    self.site,
                    &self.moment(now, Duration::ZERO),
                    reason,
                );
                let history = self.history();
                history.hedge_delay_from = None;
                history.acted |= matches!(reason, StopReason::Budget | StopReason::Breaker);
                false
            }
        }
    }

    fn so_far(&mut self) -> (u32, Option<String>) {
        (self.attempts, self.history().last_error.clone())
    }

    fn settle(&mut self, setback: Setback, text: Option<&dyn Display>) -> Sequel {
        let now = Instant::now();
        self.history();
        let mut attempt = mem::replace(self.ended_attempt(), Attempt::IDLE);
        let setback = self.tell_breaker(&mut attempt, setback, now);
        let ran_long = attempt.started.zip(self.policy.reset_after.get());
        let history = self.history();
        history.hedge = None;
        history.inner_gave_up |= attempt.frame.is_marked() || setback.class() == Class::Exhausted;
        if ran_long.is_some_and(|(started, long)| later(started, long) <= now) {
            (history.progress, history.retries_paid) = (Progress::default(), 0);
        }
        if history.others_pending > 0 {
            history.await_others(setback.class(), now);
            return Sequel::KeepWaiting;
        }

        let setback = history.with_earlier_hint(setback, now);
        let is_poll = setback == Setback::Unfinished;
        let must_pay = !is_poll && history.retries_paid < RETRIES_PAID_FOR;
        let granted =
            self.ask(setback, now, false, attempt.frame.key_generated()).and_then(|wait| {
                if must_pay {
                    self.pay(now)?;
                }
                Ok(wait)
            });
        match granted {
            Ok(wait) => self.schedule(wait, is_poll, now, text),
            Err(reason) if is_poll => {
                self.report.unfinished(self.site, &self.moment(now, Duration::ZERO), reason);
                Sequel::Stop(self.summary(reason, setback.class(), now))
            }
            Err(reason) => self.stop(reason, setback.class(), now, text),
        }
    }

    /// Also tells an attempt timeout that the server reported from a deadline that has passed.
    fn tell_breaker(&self, attempt: &mut Attempt<'a>, setback: Setback, now: Instant) -> Setback {
        let at_its_end = attempt.end.is_some_and(|end| end <= later(now, OWN_LIMIT_ECHO));
        let out_of_time = setback.class() == Class::DeadlineExceeded;
        let attempt_timed_out = out_of_time && at_its_end && attempt.end != self.deadline;
        let own_limit = attempt_timed_out || (at_its_end && self.deadline_is_timeout);
        if let Some(permit) = attempt.permit.take() {
            if setback == Setback::Unfinished || setback.class() == Class::Permanent {
                permit.answered(now);
            } else if out_of_time && !own_limit {
                permit.abandoned(attempt.started.unwrap_or(now), now);
            } else {
                permit.failed(now);
            }
        }
        if attempt_timed_out { Setback::Failed(Class::Transient) } else { setback }
    }

    fn ask(
        &mut self,
        setback: Setback,
        now: Instant,
        marked: bool,
        key_generated: bool,
    ) -> Result<Wait, StopReason> {
        let History { began, progress, inner_gave_up, skipped, .. } = *self.history();
        let retry_until = began.zip(self.policy.retry_for.get()).map(|(at, span)| later(at, span));
        let left = |end: Instant| end.saturating_duration_since(now).saturating_sub(skipped);
        let situation = Situation {
            setback,
            progress,
            time_left: self.earliest_deadline().map(left),
            retry_time_left: retry_until.map(left),
            key_generated,
            inner_gave_up: inner_gave_up || marked,
            retry_nested: self.retry_nested,
            breaker_open: self
                .breaker
                .as_ref()
                .is_some_and(|b| b.state_at(now) == BreakerState::Open),
        };
        decide(&self.policy, &situation, overrides::random_draw())
    }

    fn pay(&self, now: Instant) -> Result<(), StopReason> {
        let paid = self.budget.as_ref().is_none_or(|budget| budget.withdraw(now));
        if paid { Ok(()) } else { Err(StopReason::Budget) }
    }

    fn schedule(
        &mut self,
        wait: Wait,
        is_poll: bool,
        now: Instant,
        text: Option<&dyn Display>,
    ) -> Sequel {
        let total = wait.hint + wait.backoff;
        let moment = self.moment(now, total);
        let skipped = if overrides::skips_waits() { total } else { Duration::ZERO };
        let history = self.history();
        history.progress.retries = history.progress.retries.saturating_add(1);
        history.progress.backoff = Some(wait.backoff);
        history.inner_gave_up = false;
        history.skipped = history.skipped.saturating_add(skipped);
        history.wait = Some(PendingWait::new(now, total - skipped, moment.attempt));
        if is_poll {
            self.site.report.polling(self.site, &moment);
        } else {
            history.retries_paid = history.retries_paid.saturating_add(1);
            history.acted = true;
            self.set_mark(true);
            self.site.report.retrying(self.site, &moment, text);
        }
        Sequel::Retry(moment)
    }

    fn stop(
        &mut self,
        reason: StopReason,
        class: Class,
        now: Instant,
        text: Option<&dyn Display>,
    ) -> Sequel {
        let refused = match reason {
            StopReason::Budget | StopReason::Breaker | StopReason::HintTooLong => true,
            // A caller that retried would come back sooner than the server asked.
            StopReason::NoTime => matches!(class, Class::RetryAfter(_)),
            _ => false,
        };
        let history = self.history();
        let marking =
            history.inner_gave_up || refused || (history.acted && class != Class::Permanent);
        self.set_mark(marking);
        self.report.gave_up(self.site, &self.moment(now, Duration::ZERO), reason, text);
        Sequel::Stop(self.summary(reason, class, now))
    }

    fn earliest_deadline(&self) -> Option<Instant> {
        tighter(self.deadline, inherited_deadline())
    }

    fn moment(&self, now: Instant, wait: Duration) -> Moment {
        let time_left = self.earliest_deadline().map(|end| end.saturating_duration_since(now));
        Moment { attempt: self.attempts, wait, time_left }
    }

    fn summary(&mut self, reason: StopReason, class: Class, now: Instant) -> Summary {
        let elapsed = now.saturating_duration_since(self.history().began.unwrap_or(now));
        Summary { reason, class, attempts: self.attempts, elapsed }
    }
}

impl History<'_> {
    /// An error cannot end the call while others are pending, but it may forbid more hedges.
    fn await_others(&mut self, class: Class, now: Instant) {
        if class != Class::Transient {
            self.hedge_delay_from = None;
        }
        if let Class::RetryAfter(hint) = class {
            self.not_before = self.not_before.max(Some(later(now, hint)));
        }
    }

    fn with_earlier_hint(&mut self, setback: Setback, now: Instant) -> Setback {
        let earlier = self.not_before.take().map(|at| at.saturating_duration_since(now));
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
