//! One attempt in flight: its context, its limit, and its leave from the breaker.

use super::outcome::Refusal;
use crate::Breaker;
use crate::context::{Frame, with_deadline};
use crate::guards::{Lent, Permit};
use crate::site::Site;
use crate::time::{Span, Time};

pub(super) struct Attempt<'a> {
    pub frame: Frame,
    /// Read only if some option needs it.
    pub started: Time,
    /// When it is cut.
    pub end: Time,
    /// Whether `started` is still close enough to the present to count a success at. Until an
    /// alarm says otherwise it is, which saves quick attempts a second reading of the clock.
    pub started_is_recent: bool,
    pub permit: Option<Permit<'a>>,
}

impl<'a> Attempt<'a> {
    #[inline]
    pub const fn idle() -> Self {
        let (started, end) = (Time::LONG_AGO, Time::NEVER);
        Self { frame: Frame::OUTSIDE, started, end, started_is_recent: false, permit: None }
    }

    /// Starts an idle attempt, unless the breaker refuses it.
    #[inline(always)]
    pub fn start(
        &mut self,
        now: Time,
        end: Time,
        breaker: Option<&Lent<'a, Breaker>>,
        site: &'static Site,
    ) -> Result<(), Refusal> {
        (self.started, self.end, self.started_is_recent) = (now, end, true);
        if let Some(breaker) = breaker {
            self.permit = Some(Permit::ask(breaker, site, now).ok_or(Refusal::Breaker)?);
        }
        Ok(())
    }

    /// Runs `code` as part of this attempt.
    #[inline(always)]
    pub fn enter<R>(&mut self, code: impl FnOnce() -> R) -> R {
        let _probe = self.permit.as_ref().and_then(Permit::enter_probe);
        with_deadline(self.end, || self.frame.enter(code))
    }

    #[inline]
    pub fn recent_time(&self) -> Time {
        if self.started_is_recent { self.started } else { Time::now() }
    }

    /// When a pending attempt next needs attention: at its end, or sooner when its start will be
    /// older than `clock_tolerance`.
    #[inline]
    pub fn alarm(&mut self, clock_tolerance: Span) -> Time {
        // With no end there is no timer, and reading the clock again is cheaper than making one.
        self.started_is_recent &= self.end != Time::NEVER;
        if self.started_is_recent { self.end.min(self.started + clock_tolerance) } else { self.end }
    }

    /// Hears that the time `at` has come, and tells whether the attempt is over.
    pub fn is_over(&mut self, at: Time) -> bool {
        self.started_is_recent = false;
        self.end <= at
    }
}
