//! Runs one attempt at a time, on a task or on a thread.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::Call;
use super::outcome::{Event, Outcome, Refusal};
use crate::time::Timer;

pin_project! {
    /// Waits out the backoff, then runs the body until it returns or its time is up.
    ///
    /// Written by hand because an `async fn` would store the body twice.
    pub struct Run<'c, 'a, F> {
        call: &'c mut Call<'a>,
        begun: bool,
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
        if !*this.begun {
            if let Err(refusal) = ready!(this.call.poll_begin(this.timer.as_mut(), cx)) {
                return Poll::Ready(Outcome(Event::Refused(refusal)));
            }
            *this.begun = true;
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
        Run { call: self, begun: false, timer: Timer::unset(), body }
    }

    #[inline]
    pub fn run_blocking<R>(&mut self, body: impl FnOnce() -> R) -> Outcome<R> {
        if let Some(wait) = self.history.as_mut().and_then(|history| history.wait.take()) {
            wait.block();
        }
        Outcome(match self.begin() {
            Ok(()) => {
                self.attempt.started_is_recent = false;
                Event::Returned(self.attempt.enter(body))
            }
            Err(refusal) => Event::Refused(refusal),
        })
    }

    #[inline(always)]
    pub(super) fn poll_begin(
        &mut self,
        timer: Pin<&mut Timer>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<(), Refusal>> {
        if let Some(wait) = self.history.as_mut().and_then(|history| history.wait.as_mut()) {
            ready!(wait.poll(timer, cx));
        }
        Poll::Ready(self.begin())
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
