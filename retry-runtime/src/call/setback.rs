//! What a call does when an attempt does not succeed: it tells the breaker, asks for the decision,
//! pays the budget, marks its caller and reports.

use std::fmt::Display;
use std::mem;
use std::time::Duration;

use super::attempt::Attempt;
use super::history::History;
use super::outcome::Refusal;
use super::wait::PendingWait;
use super::{Call, Phase};
use crate::context::{Frame, inherited_deadline};
use crate::decision::{Progress, Setback, Situation, Wait, decide};
use crate::failure::Summary;
use crate::report::Moment;
use crate::text::quote;
use crate::time::Time;
use crate::{BreakerState, Class, Classify, Interrupted, StopReason, overrides};

/// Later retries are free, so that the budget never ends a long, patient loop midway.
const RETRIES_PAID_FOR: u32 = 5;

/// A server that was told the attempt's limit may report it this much before our own timer does.
const OWN_LIMIT_ECHO: Duration = Duration::from_millis(10);

/// What follows a setback.
#[derive(Clone, Copy)]
pub(super) enum Sequel {
    Retry(Moment),
    /// Other attempts are in flight.
    KeepWaiting,
    Stop(Summary),
}

impl<'a> Call<'a> {
    /// The body returned an error; `class` is `None` when no listed cause matched.
    pub(super) fn failed(&mut self, class: Option<Class>, text: Option<&dyn Display>) -> Sequel {
        if self.timed {
            self.history().last_error = text.map(quote);
        }
        self.settle(class.map_or(Setback::Unrecognised, Setback::Failed), text)
    }

    pub(super) fn unfinished(&mut self) -> Sequel {
        // It was an answer all the same, so it ends the race and makes up for earlier failures.
        if let Some(hedge) = self.history().hedge.take() {
            self.attempt = hedge;
        }
        let history = self.history();
        (history.others_pending, history.acted, history.inner_gave_up) = (0, false, false);
        let took = Time::now().since(self.attempt.started);
        let sequel = self.settle(Setback::Unfinished { took }, None);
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
        let sequel = self.stop(reason, interrupted.classify(), Time::now(), Some(&interrupted));
        (interrupted, sequel)
    }

    /// No attempt has answered for the `hedge` delay. A hedge that is granted waits in the history
    /// for its body; after one that is refused, the call waits for the attempts that it has.
    pub(super) fn grant_hedge(&mut self, marked: bool, key_generated: bool) -> bool {
        let now = Time::now();
        let granted = self.ask(Setback::Slow, now, marked, key_generated).and_then(|_| {
            let mut attempt = Attempt::idle();
            let started =
                attempt.start(now, self.end_of_attempt(now), self.breaker.as_ref(), self.site);
            started.map_err(|_| StopReason::Breaker)?;
            self.pay(now).map(|()| attempt)
        });
        match granted {
            Ok(mut attempt) => {
                attempt.frame = self.next_frame().into_hedge();
                self.site.report.hedging(self.site, &self.moment(now, Duration::ZERO));
                let history = self.history();
                history.progress.retries = history.progress.retries.saturating_add(1);
                (history.hedge, history.hedge_delay_from) = (Some(attempt), now);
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
                history.hedge_delay_from = Time::NEVER;
                history.acted |= matches!(reason, StopReason::Budget | StopReason::Breaker);
                false
            }
        }
    }

    fn so_far(&mut self) -> (u32, Option<String>) {
        (self.attempts, self.history().last_error.clone())
    }

    fn settle(&mut self, setback: Setback, text: Option<&dyn Display>) -> Sequel {
        let now = Time::now();
        // The history takes the call's start from the first attempt, before that is replaced.
        self.history();
        let mut attempt = mem::replace(self.ended_attempt(), Attempt::idle());
        let setback = self.tell_breaker(&mut attempt, setback, now);
        let ran_long = attempt.started + self.policy.reset_after <= now;
        let history = self.history();
        history.hedge = None;
        history.inner_gave_up |= attempt.frame.is_marked() || setback.class() == Class::Exhausted;
        if ran_long {
            (history.progress, history.retries_paid) = (Progress::default(), 0);
        }
        if history.others_pending > 0 {
            history.await_others(setback.class(), now);
            return Sequel::KeepWaiting;
        }

        let setback = history.with_earlier_hint(setback, now);
        let is_poll = setback.is_poll();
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
    fn tell_breaker(&self, attempt: &mut Attempt<'a>, setback: Setback, now: Time) -> Setback {
        let at_its_end = attempt.end <= now + OWN_LIMIT_ECHO;
        let out_of_time = setback.class() == Class::DeadlineExceeded;
        let attempt_timed_out = out_of_time && at_its_end && attempt.end != self.deadline;
        let own_limit = attempt_timed_out || (at_its_end && self.deadline_is_timeout);
        if let Some(mut permit) = attempt.permit.take() {
            if setback.is_poll() || setback.class() == Class::Permanent {
                permit.answered(now);
            } else if out_of_time && !own_limit {
                permit.abandoned(attempt.started, now);
            } else {
                permit.failed(now);
            }
        }
        if attempt_timed_out { Setback::Failed(Class::Transient) } else { setback }
    }

    fn ask(
        &mut self,
        setback: Setback,
        now: Time,
        marked: bool,
        key_generated: bool,
    ) -> Result<Wait, StopReason> {
        let History { began, progress, inner_gave_up, skipped, .. } = *self.history();
        let retry_until = (began + self.policy.retry_for).if_ever();
        let left = |end: Time| end.since(now).saturating_sub(skipped);
        let situation = Situation {
            setback,
            progress,
            time_left: self.earliest_deadline().map(left),
            retry_time_left: retry_until.map(left),
            key_generated,
            inner_gave_up: inner_gave_up || marked,
            in_hedge: Frame::current().is_in_hedge(),
            retry_nested: self.retry_nested,
            breaker_open: self
                .breaker
                .as_ref()
                .is_some_and(|b| b.state_at(now) == BreakerState::Open),
        };
        decide(&self.policy, &situation, overrides::random_draw())
    }

    fn pay(&self, now: Time) -> Result<(), StopReason> {
        let paid = self.budget.as_ref().is_none_or(|budget| budget.withdraw(now));
        if paid { Ok(()) } else { Err(StopReason::Budget) }
    }

    fn schedule(
        &mut self,
        wait: Wait,
        is_poll: bool,
        now: Time,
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
        self.phase = Phase::Waiting;
        Sequel::Retry(moment)
    }

    fn stop(
        &mut self,
        reason: StopReason,
        class: Class,
        now: Time,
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

    fn earliest_deadline(&self) -> Option<Time> {
        self.deadline.min(inherited_deadline()).if_ever()
    }

    fn moment(&self, now: Time, wait: Duration) -> Moment {
        let time_left = self.earliest_deadline().map(|end| end.since(now));
        Moment { attempt: self.attempts, wait, time_left }
    }

    fn summary(&mut self, reason: StopReason, class: Class, now: Time) -> Summary {
        let elapsed = now.since(self.history().began);
        Summary { reason, class, attempts: self.attempts, elapsed }
    }
}
