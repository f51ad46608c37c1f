//! Runs one attempt at a time, on a task or on a thread.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::outcome::{Event, Outcome};
use super::slot::{MaybeTimer, Slot, Timed, Untimed};
use super::{Call, Settings};
use crate::time::Timer;

pin_project! {
    /// Waits out the backoff, then runs the body until it returns or its time is up.
    ///
    /// Written by hand because an `async fn` would store the body twice.
    pub struct Run<'c, 'a, S, A, T, F> {
        call: &'c mut Call<'a, S, A>,
        #[pin]
        timer: T,
        #[pin]
        body: F,
    }
}

impl<'a, S, A, T, F> Future for Run<'_, 'a, S, A, T, F>
where
    S: Fn() -> Settings<'a>,
    A: Slot<'a>,
    T: MaybeTimer,
    F: Future,
{
    type Output = Outcome<F::Output>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let call = &mut **this.call;
        if !ready!(call.poll_begun(cx)) {
            return Poll::Ready(Outcome(Event::Refused));
        }
        if let Poll::Ready(result) =
            call.attempt.with(|attempt| attempt.enter(|| this.body.poll(cx)))
        {
            return Poll::Ready(Outcome(Event::Returned(result)));
        }
        let marked = call.attempt.with(|attempt| attempt.frame.is_marked());
        call.pass_marks_outward(marked);
        let Some(timer) = this.timer.get() else { return Poll::Pending };
        let clock_tolerance = call.settings().clock_tolerance();
        ready!(call.attempt.with(|attempt| attempt.poll_end(clock_tolerance, timer, cx)));
        Poll::Ready(Outcome(Event::Cut))
    }
}

impl<'a, S> Call<'a, S, Untimed> {
    #[inline]
    pub fn run<F: Future>(&mut self, body: F) -> Run<'_, 'a, S, Untimed, (), F> {
        Run { call: self, timer: (), body }
    }
}

impl<'a, S> Call<'a, S, Timed<'a>> {
    #[inline]
    pub fn run<F: Future>(&mut self, body: F) -> Run<'_, 'a, S, Timed<'a>, Timer, F> {
        Run { call: self, timer: Timer::unset(), body }
    }
}

impl<'a, S, A: Slot<'a>> Call<'a, S, A> {
    #[inline]
    pub fn run_blocking<R>(&mut self, body: impl FnOnce() -> R) -> Outcome<R> {
        if let Some(history) = &mut *self.history
            && !self.attempt.with(|attempt| history.block_until_begun(attempt))
        {
            return Outcome(Event::Refused);
        }
        Outcome(Event::Returned(self.attempt.with(|attempt| {
            attempt.started_is_recent = false;
            attempt.enter(body)
        })))
    }
}
