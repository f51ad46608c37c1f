//! What a function's options say about one call.

use std::marker::PhantomData;
use std::time::Duration;

use crate::guards::Lent;
use crate::site::Site;
use crate::time::Time;
use crate::{Breaker, Budget, Deadline, Policy};

#[doc(hidden)]
pub struct Settings<'a> {
    pub(super) site: &'static Site,
    pub(super) policy: Policy,
    pub(super) budget: Option<Lent<'a, Budget>>,
    pub(super) breaker: Option<Lent<'a, Breaker>>,
    pub(super) callers_deadline: Time,
    pub(super) keyed: bool,
    pub(super) retry_nested: bool,
    measured: bool,
}

/// Keeps a key borrowed, and so unchanged, without holding it across an await.
#[derive(Clone, Copy)]
pub struct KeyBorrow<'a>(pub(crate) PhantomData<&'a ()>);

impl<'a> Settings<'a> {
    #[inline]
    pub fn new(site: &'static Site, policy: Policy) -> Self {
        Self {
            site,
            policy,
            budget: (!policy.unlimited).then(|| Lent::own(&site.budget)),
            breaker: None,
            callers_deadline: Time::Never,
            keyed: false,
            retry_nested: policy.unlimited,
            measured: false,
        }
    }

    #[inline]
    pub fn deadline(self, deadline: Option<Deadline>) -> Self {
        Self { callers_deadline: deadline.map_or(Time::Never, |deadline| deadline.0), ..self }
    }

    #[inline]
    pub fn no_budget(self) -> Self {
        Self { budget: None, ..self }
    }

    #[inline]
    pub fn budget(self, budget: &Lent<'a, Budget>) -> Self {
        Self { budget: Some(budget.clone()), ..self }
    }

    #[inline]
    pub fn breaker(self, breaker: &Lent<'a, Breaker>) -> Self {
        Self { breaker: Some(breaker.clone()), ..self }
    }

    #[inline]
    pub fn keyed(self, _key: KeyBorrow<'a>) -> Self {
        Self { keyed: true, ..self }
    }

    #[inline]
    pub fn retry_nested(self) -> Self {
        Self { retry_nested: true, ..self }
    }

    /// For `all_errors`, whose `Failure` tells the time taken, and `until`, whose last poll needs it.
    #[inline]
    pub fn measured(self) -> Self {
        Self { measured: true, ..self }
    }

    /// Whether some option needs to know when each attempt starts.
    #[inline]
    pub(super) fn is_timed(&self) -> bool {
        let Policy { timeout, attempt_timeout, hedge, reset_after, retry_for, .. } = self.policy;
        self.measured
            || self.breaker.is_some()
            || self.callers_deadline != Time::Never
            || timeout.min(attempt_timeout).min(hedge).min(reset_after).min(retry_for).is_set()
    }

    /// How old a reading of the clock may be when the budget or the breaker counts a success.
    #[inline]
    pub(super) fn clock_tolerance(&self) -> Option<Duration> {
        let budget = self.budget.as_ref().map(|budget| budget.window.bucket_width());
        let breaker = self.breaker.as_ref().map(|breaker| breaker.window.bucket_width());
        budget.into_iter().chain(breaker).min()
    }
}
