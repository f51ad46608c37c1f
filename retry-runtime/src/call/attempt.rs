//! One attempt in flight: its context, its limit, and its leave from the breaker.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::Settings;
use super::wait::TIMER_LATENESS;
use crate::context::{Frame, with_deadline};
use crate::guards::{Permit, Stamp};
use crate::time::{Span, Time, Timer};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    NoTime,
    Breaker,
}

#[doc(hidden)]
pub struct Attempt<'a> {
    pub(super) frame: Frame,
    /// Read only if some option needs it.
    pub(super) started: Time,
    /// When it is cut.
    pub(super) end: Time,
    /// Whether `started` is still close enough to the present to count a success at. Until an
    /// alarm says otherwise it is, which saves quick attempts a second reading of the clock.
    pub(super) started_is_recent: bool,
    pub(super) permit: Option<Permit<'a>>,
}

impl<'a> Attempt<'a> {
    pub(super) const IDLE: Self = Self {
        frame: Frame::OUTSIDE,
        started: Time::Never,
        end: Time::Never,
        started_is_recent: false,
        permit: None,
    };

    /// Begins an idle attempt, if there is time for it and the breaker allows it. The call ends at
    /// `deadline`, or `timeout` from now if that is earlier.
    #[inline(always)]
    pub(super) fn begin(
        &mut self,
        settings: &Settings<'a>,
        number: u32,
        deadline: Time,
        timeout: Span,
    ) -> Result<(), Refusal> {
        if settings.is_timed() {
            let now = Time::now();
            self.started = now;
            // A retry's wait was fitted to `min_attempt`, and its timer's rounding must not undo that.
            let rounding = if number == 1 { Duration::ZERO } else { TIMER_LATENESS };
            let too_little = |needed: Duration| {
                deadline.min(now + timeout) < now + needed.saturating_sub(rounding)
            };
            if deadline <= now
                || timeout == Span::ZERO
                || settings.policy.min_attempt.get().is_some_and(too_little)
            {
                return Err(Refusal::NoTime);
            }
            self.start(settings, now, deadline, timeout)?;
        }
        self.frame = Frame::for_attempt(number, settings.keyed);
        Ok(())
    }

    /// Sets its end, and asks the breaker.
    #[inline(always)]
    pub(super) fn start(
        &mut self,
        settings: &Settings<'a>,
        now: Time,
        deadline: Time,
        timeout: Span,
    ) -> Result<(), Refusal> {
        let end = deadline.min(now + timeout.min(settings.policy.attempt_timeout));
        (self.started, self.end, self.started_is_recent) = (now, end, true);
        if let Some(breaker) = &settings.breaker {
            self.permit = Some(Permit::ask(breaker, settings.site, now).ok_or(Refusal::Breaker)?);
        }
        Ok(())
    }

    /// Runs `code` as part of this attempt.
    #[inline(always)]
    pub(super) fn enter<R>(&mut self, code: impl FnOnce() -> R) -> R {
        let _probe = self.permit.as_ref().and_then(Permit::enter_probe);
        with_deadline(self.end, || self.frame.enter(code))
    }

    /// Tells the breaker and the budget.
    #[inline(always)]
    pub(super) fn succeed(&mut self, settings: &Settings<'a>) {
        if settings.breaker.is_none() && settings.budget.is_none() {
            return;
        }
        let now = if self.started_is_recent { self.started } else { Time::now() };

        let stamp = Stamp::near(now);
        if let Some(permit) = &mut self.permit {
            permit.answered(now, stamp);
        }
        if let Some(budget) = &settings.budget {
            budget.window.record_success(stamp);
        }
    }

    /// When a pending attempt next needs attention: at its end, or sooner when its start will be
    /// older than `clock_tolerance`.
    #[inline]
    pub(super) fn alarm(&mut self, clock_tolerance: Option<Duration>) -> Time {
        // With no end there is no timer, and reading the clock again is cheaper than making one.
        self.started_is_recent &= self.end != Time::Never;
        match clock_tolerance {
            Some(tolerance) if self.started_is_recent => self.end.min(self.started + tolerance),
            _ => self.end,
        }
    }

    /// Hears that the time `at` has come, and tells whether the attempt is over.
    pub(super) fn is_over(&mut self, at: Time) -> bool {
        self.started_is_recent = false;
        self.end <= at
    }

    /// Ready when the attempt is over, for one that has `timer` to itself.
    #[inline]
    pub(super) fn poll_end(
        &mut self,
        clock_tolerance: Option<Duration>,
        mut timer: Pin<&mut Timer>,
        cx: &mut Context<'_>,
    ) -> Poll<()> {
        loop {
            let at = self.alarm(clock_tolerance);
            ready!(timer.as_mut().poll_until(at, cx));
            if self.is_over(at) {
                return Poll::Ready(());
            }
        }
    }
}
