//! Runs one attempt at a time, on a task or on a thread.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::outcome::{Event, Outcome, Refusal};
use super::{Call, Phase};
use crate::time::Timer;

pin_project! {
    /// Waits out the backoff, then runs the body until it returns or its time is up.
    ///
    /// Written by hand because an `async fn` would store the body twice.
    pub struct Run<'c, 'a, F> {
        call: &'c mut Call<'a>,

        #[pin]
        timer: Timer,
        #[pin]
        body: F,
    }
}

impl<F: Future> Future for Run<'_, '_, F> {
    type Output = Outcome<F::Output>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        if let Err(refusal) = ready!(this.call.poll_begun(this.timer.as_mut(), cx)) {
            return Poll::Ready(Outcome(Event::Refused(refusal)));
        }
        match this.call.attempt.enter(|| this.body.poll(cx)) {
            Poll::Ready(result) => Poll::Ready(Outcome(Event::Returned(result))),
            Poll::Pending => this.call.poll_cut(this.timer, cx).map(|()| Outcome(Event::Cut)),
        }
    }
}

impl<'a> Call<'a> {
    #[inline]
    pub fn run<F: Future>(&mut self, body: F) -> Run<'_, 'a, F> {
        Run { call: self, timer: Timer::unset(), body }
    }

    #[inline]
    pub fn run_blocking<R>(&mut self, body: impl FnOnce() -> R) -> Outcome<R> {
        if let Some(wait) = self.history.as_mut().and_then(|history| history.wait.take()) {
            wait.block();
            self.begin_retry();
        }
        self.attempt.started_is_recent = false;
        Outcome(match self.phase {
            Phase::Refused(refusal) => Event::Refused(refusal),
            _ => Event::Returned(self.attempt.enter(body)),
        })
    }

    /// Ready when the attempt has begun, or has been refused.
    #[inline(always)]
    pub(super) fn poll_begun(
        &mut self,
        timer: Pin<&mut Timer>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<(), Refusal>> {
        match self.phase {
            Phase::Running => Poll::Ready(Ok(())),
            _ => self.poll_wait(timer, cx),
        }
    }

    #[cold]
    fn poll_wait(
        &mut self,
        timer: Pin<&mut Timer>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<(), Refusal>> {
        if let Some(wait) = &mut self.history().wait {
            ready!(wait.poll(timer, cx));
            self.begin_retry();
        }
        Poll::Ready(if let Phase::Refused(refusal) = self.phase { Err(refusal) } else { Ok(()) })
    }

    #[cold]
    fn begin_retry(&mut self) {
        self.begin();
        self.history().hedge_delay_from = self.attempt.started;
    }

    /// Ready when the pending attempt's time is up.
    #[inline(always)]
    fn poll_cut(&mut self, timer: Pin<&mut Timer>, cx: &mut Context<'_>) -> Poll<()> {
        self.pass_marks_outward(self.attempt.frame.is_marked());
        if self.timed { self.poll_alarms(timer, cx) } else { Poll::Pending }
    }

    fn poll_alarms(&mut self, mut timer: Pin<&mut Timer>, cx: &mut Context<'_>) -> Poll<()> {
        loop {
            let at = self.attempt.alarm(self.clock_tolerance());
            ready!(timer.as_mut().poll_until(at, cx));
            if self.attempt.is_over(at) {
                return Poll::Ready(());
            }
        }
    }
}
