//! What a call does when an attempt does not succeed: it tells the breaker, asks for the decision,
//! pays the budget, marks its caller and reports.

use std::fmt::Display;
use std::time::Duration;

use super::Settings;
use super::attempt::{Attempt, Refusal};
use super::history::History;
use crate::context::{Frame, inherited_deadline};
use crate::decision::{Progress, Setback, Situation, Wait, decide};
use crate::failure::Summary;
use crate::guards::Stamp;
use crate::report::Moment;
use crate::text::quote;
use crate::time::{Span, Time};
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

impl<'a> History<'a> {
    /// The body returned an error; `class` is `None` when no listed cause matched.
    pub fn failed(
        &mut self,
        attempt: Attempt<'a>,
        class: Option<Class>,
        text: Option<&dyn Display>,
    ) -> Sequel {
        if self.settings.is_timed() {
            self.last_error = text.map(quote);
        }
        self.settle(attempt, class.map_or(Setback::Unrecognised, Setback::Failed), text)
    }

    pub fn unfinished(&mut self, attempt: Attempt<'a>) -> Sequel {
        // It was an answer all the same, so it ends the race and makes up for earlier failures.
        (self.others_pending, self.acted, self.inner_gave_up) = (0, false, false);
        let took = Time::now().since(attempt.started);
        let sequel = self.settle(attempt, Setback::Unfinished { took }, None);
        self.set_mark(false);
        sequel
    }

    pub fn cut(&mut self, attempt: Attempt<'a>) -> (Interrupted, Sequel) {
        let (attempts, last_error) = (self.attempts, self.last_error.clone());
        let interrupted = if attempt.end == self.deadline {
            Interrupted::DeadlineExceeded { attempts, last_error }
        } else {
            Interrupted::AttemptTimedOut { attempts, last_error }
        };
        let setback = Setback::Failed(interrupted.classify());
        let sequel = self.settle(attempt, setback, Some(&interrupted));
        (interrupted, sequel)
    }

    pub fn refused(&mut self) -> (Interrupted, Sequel) {
        let (attempts, last_error) = (self.attempts, self.last_error.take());
        let (interrupted, reason) = if self.refusal == Some(Refusal::Breaker) {
            (Interrupted::CircuitOpen { attempts, last_error }, StopReason::Breaker)
        } else {
            (Interrupted::DeadlineExceeded { attempts, last_error }, StopReason::NoTime)
        };
        let sequel = self.stop(reason, interrupted.classify(), Time::now(), Some(&interrupted));
        (interrupted, sequel)
    }

    /// No attempt has answered for the `hedge` delay. A hedge that is granted waits here for its
    /// body; after one that is refused, the call waits for the attempts that it has.
    pub fn grant_hedge(&mut self, marked: bool, key_generated: bool) -> bool {
        let (now, site) = (Time::now(), self.settings.site);
        let number = self.attempts.saturating_add(1);
        let granted = self.ask(Setback::Slow, now, marked, key_generated).and_then(|_| {
            let frame = Frame::for_attempt(number, self.settings.keyed).into_hedge();
            let mut attempt = Attempt { frame, ..Attempt::IDLE };
            attempt
                .start(&self.settings, now, self.deadline, Span::NONE)
                .map_err(|_| StopReason::Breaker)?;
            self.pay(now).map(|()| attempt)
        });
        match granted {
            Ok(attempt) => {
                (self.attempts, self.hedge, self.hedge_delay_from) = (number, Some(attempt), now);
                self.progress.retries = self.progress.retries.saturating_add(1);
                self.acted = true;
                self.set_mark(true);
                site.report.hedging(site, &self.moment(now, Duration::ZERO));
                true
            }
            Err(reason) => {
                self.hedge_delay_from = Time::Never;
                self.acted |= matches!(reason, StopReason::Budget | StopReason::Breaker);
                site.report.hedge_refused(site, &self.moment(now, Duration::ZERO), reason);
                false
            }
        }
    }

    fn settle(
        &mut self,
        mut attempt: Attempt<'a>,
        setback: Setback,
        text: Option<&dyn Display>,
    ) -> Sequel {
        let now = Time::now();
        let setback = self.tell_breaker(&mut attempt, setback, now);
        self.inner_gave_up |= attempt.frame.is_marked() || setback.class() == Class::Exhausted;
        if attempt.started + self.settings.policy.reset_after <= now {
            (self.progress, self.retries_paid) = (Progress::default(), 0);
        }
        if self.others_pending > 0 {
            self.await_others(setback.class(), now);
            return Sequel::KeepWaiting;
        }

        let setback = self.with_earlier_hint(setback, now);
        let is_poll = setback.is_poll();
        let granted =
            self.ask(setback, now, false, attempt.frame.key_generated()).and_then(|wait| {
                if !is_poll && self.retries_paid < RETRIES_PAID_FOR {
                    self.pay(now)?;
                }
                Ok(wait)
            });
        match granted {
            Ok(wait) => self.schedule(wait, is_poll, now, text),
            Err(reason) if is_poll => {
                let site = self.settings.site;
                site.report.unfinished(site, &self.moment(now, Duration::ZERO), reason);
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
        let deadline_is_timeout = self.deadline == self.began + self.settings.policy.timeout;
        let own_limit = attempt_timed_out || (at_its_end && deadline_is_timeout);
        if let Some(mut permit) = attempt.permit.take() {
            if setback.is_poll() || setback.class() == Class::Permanent {
                permit.answered(now, Stamp::of(now));
            } else if out_of_time && !own_limit {
                permit.abandoned(attempt.started, now);
            } else {
                permit.failed(now);
            }
        }
        if attempt_timed_out { Setback::Failed(Class::Transient) } else { setback }
    }

    fn ask(
        &self,
        setback: Setback,
        now: Time,
        marked: bool,
        key_generated: bool,
    ) -> Result<Wait, StopReason> {
        let Settings { policy, breaker, retry_nested, .. } = &self.settings;
        let retry_until = (self.began + policy.retry_for).if_ever();
        let left = |end: Time| end.since(now).saturating_sub(self.skipped);
        let situation = Situation {
            setback,
            progress: self.progress,
            time_left: self.earliest_deadline().map(left),
            retry_time_left: retry_until.map(left),
            key_generated,
            inner_gave_up: self.inner_gave_up || marked,
            in_hedge: Frame::current().is_in_hedge(),
            retry_nested: *retry_nested,
            breaker_open: breaker.as_ref().is_some_and(|b| b.state_at(now) == BreakerState::Open),
        };
        decide(policy, &situation, overrides::random_draw())
    }

    fn pay(&self, now: Time) -> Result<(), StopReason> {
        let paid = self.settings.budget.as_ref().is_none_or(|budget| budget.withdraw(now));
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

        self.progress.retries = self.progress.retries.saturating_add(1);
        self.progress.backoff = Some(wait.backoff);
        self.inner_gave_up = false;
        self.skipped = self.skipped.saturating_add(skipped);
        self.wait.start(now, total - skipped, moment.attempt);
        let site = self.settings.site;
        if is_poll {
            site.report.polling(site, &moment);
        } else {
            self.retries_paid = self.retries_paid.saturating_add(1);
            self.acted = true;
            self.set_mark(true);
            site.report.retrying(site, &moment, text);
        }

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

        let marking = self.inner_gave_up || refused || (self.acted && class != Class::Permanent);
        self.set_mark(marking);
        let site = self.settings.site;
        site.report.gave_up(site, &self.moment(now, Duration::ZERO), reason, text);
        Sequel::Stop(self.summary(reason, class, now))
    }

    fn earliest_deadline(&self) -> Option<Time> {
        self.deadline.min(inherited_deadline()).if_ever()
    }

    fn moment(&self, now: Time, wait: Duration) -> Moment {
        let time_left = self.earliest_deadline().map(|end| end.since(now));
        Moment { attempt: self.attempts, wait, time_left }
    }

    fn summary(&self, reason: StopReason, class: Class, now: Time) -> Summary {
        let elapsed = now.since(self.began);
        Summary { reason, class, attempts: self.attempts, elapsed }
    }
}
