//! One attempt in flight: its context, its limit, and its leave from the breaker.

use std::time::Duration;

use tokio::time::Instant;

use crate::context::{Frame, with_deadline};
use crate::guards::Permit;
use crate::time::later;

pub(super) struct Attempt<'a> {
    pub frame: Frame,
    /// `None` when no option needs it.
    pub started: Option<Instant>,
    /// When it is cut.
    pub end: Option<Instant>,
    /// Whether `started` is still close enough to the present to count a success at. Until an
    /// alarm says otherwise it is, which saves quick attempts a second reading of the clock.
    pub started_is_recent: bool,
    pub permit: Option<Permit<'a>>,
}

impl<'a> Attempt<'a> {
    pub const IDLE: Self = Self {
        frame: Frame::OUTSIDE,
        started: None,
        end: None,
        started_is_recent: false,
        permit: None,
    };

    #[inline]
    pub fn starting(now: Instant, end: Option<Instant>, permit: Option<Permit<'a>>) -> Self {
        Self { frame: Frame::OUTSIDE, started: Some(now), end, started_is_recent: true, permit }
    }

    /// Runs `code` as part of this attempt.
    #[inline]
    pub fn enter<R>(&mut self, code: impl FnOnce() -> R) -> R {
        with_deadline(self.end, || self.frame.enter(code))
    }

    #[inline]
    pub fn recent_time(&self) -> Instant {
        self.started.filter(|_| self.started_is_recent).unwrap_or_else(Instant::now)
    }

    /// When a pending attempt next needs attention: at its end, or sooner when its start will be
    /// older than `clock_tolerance`.
    #[inline]
    pub fn alarm(&mut self, clock_tolerance: Option<Duration>) -> Option<Instant> {
        // With no end there is no timer, and reading the clock again is cheaper than making one.
        self.started_is_recent &= self.end.is_some();
        let end = self.end?;
        Some(match (self.started, clock_tolerance) {
            (Some(started), Some(age)) if self.started_is_recent => end.min(later(started, age)),
            _ => end,
        })
    }

    /// Hears that the time `at` has come, and tells whether the attempt is over.
    pub fn is_over(&mut self, at: Instant) -> bool {
        self.started_is_recent = false;
        self.end.is_some_and(|end| end <= at)
    }
}
