//! Runs several attempts at once, and gives their outcomes one by one.
//!
//! The expansion's loop offers a new body each time round. The race starts it as a retry or as a
//! hedge, or drops it unpolled when it is only waiting for the attempts that it has.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::attempt::Attempt;
use super::outcome::{Event, Outcome};
use super::{Call, Settings, Timed};
use crate::time::{Time, Timer};

/// Bounds the memory of a call whose `max` is huge and whose attempts all hang.
const MOST_HEDGES_PENDING: usize = 16;

pin_project! {
    #[doc(hidden)]
    pub struct Race<'a, F> {
        #[pin]
        timer: Timer,
        // Stored inline, so that a call that needs no hedge allocates nothing.
        #[pin]
        first: Option<F>,
        // Behind a box, so that it takes one word of the future.
        hedges: Option<Box<Hedges<'a, F>>>,
    }
}

struct Hedges<'a, F>(Vec<Hedge<'a, F>>);

struct Hedge<'a, F> {
    body: Pin<Box<F>>,
    attempt: Attempt<'a>,
}

/// The next outcome of a race.
pub struct Next<'c, 'a, S, F> {
    call: &'c mut Call<'a, S, Timed<'a>>,
    race: Pin<&'c mut Race<'a, F>>,
}

impl<'a, F> Race<'a, F> {
    pub const EMPTY: Self = Self { timer: Timer::unset(), first: None, hedges: None };

    #[inline]
    fn hedges_pending(&self) -> usize {
        self.hedges.as_ref().map_or(0, |hedges| hedges.0.len())
    }

    fn hedges(self: Pin<&mut Self>) -> &mut Vec<Hedge<'a, F>> {
        &mut self.project().hedges.get_or_insert_with(|| Box::new(Hedges(Vec::new()))).0
    }
}

impl<'a, S: Fn() -> Settings<'a>> Call<'a, S, Timed<'a>> {
    #[inline]
    pub fn race<'c, F: Future>(
        &'c mut self,
        mut race: Pin<&'c mut Race<'a, F>>,
        body: F,
    ) -> Next<'c, 'a, S, F> {
        let history = self.history.as_deref_mut();
        let (hedge, others) = history.map_or((None, 0), |h| (h.hedge.take(), h.others_pending));
        if let Some(attempt) = hedge {
            race.as_mut().hedges().push(Hedge { body: Box::pin(body), attempt });
        } else if others == 0 {
            let mut this = race.as_mut().project();
            *this.hedges = None;
            this.first.set(Some(body));
        }
        Next { call: self, race }
    }

    /// When the next hedge is due, if one may still start.
    #[inline]
    fn hedge_time(&self) -> Time {
        let from =
            self.history.as_ref().map_or(self.attempt.started, |history| history.hedge_delay_from);
        from + self.settings().policy.hedge
    }
}

impl<'a, S: Fn() -> Settings<'a>, F: Future> Future for Next<'_, 'a, S, F> {
    type Output = Outcome<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { call, race } = self.get_mut();
        if !ready!(call.poll_begun(cx)) {
            return Poll::Ready(Outcome(Event::Refused));
        }
        Poll::Ready(Outcome(match race.as_mut().poll_bodies(call, cx) {
            Poll::Ready(result) => Event::Returned(result),
            Poll::Pending => ready!(race.as_mut().poll_alarms(call, cx)),
        }))
    }
}

/// Which of a race's attempts: the first, or the hedge at an index.
#[derive(Clone, Copy)]
enum Runner {
    First,
    Hedge(usize),
}

impl<'a, F: Future> Race<'a, F> {
    #[inline]
    fn runners(&self) -> impl Iterator<Item = Runner> + use<F> {
        let first = self.first.is_some().then_some(Runner::First);
        first.into_iter().chain((0..self.hedges_pending()).map(Runner::Hedge))
    }

    #[inline]
    fn runner<'r>(
        self: Pin<&'r mut Self>,
        first: &'r mut Attempt<'a>,
        runner: Runner,
    ) -> (&'r mut Attempt<'a>, Option<Pin<&'r mut F>>) {
        match runner {
            Runner::First => (first, self.project().first.as_pin_mut()),
            Runner::Hedge(index) => {
                let hedge = &mut self.hedges()[index];
                (&mut hedge.attempt, Some(hedge.body.as_mut()))
            }
        }
    }

    #[inline]
    fn poll_bodies<S: Fn() -> Settings<'a>>(
        mut self: Pin<&mut Self>,
        call: &mut Call<'a, S, Timed<'a>>,
        cx: &mut Context<'_>,
    ) -> Poll<F::Output> {
        for mut runner in self.runners() {
            let (attempt, body) = self.as_mut().runner(&mut call.attempt, runner);
            let poll = attempt.enter(|| body.map_or(Poll::Pending, |body| body.poll(cx)));
            let key_generated = attempt.frame.key_generated();
            if key_generated {
                // Each of the others would go on to generate a key of its own.
                runner = self.as_mut().drop_all_but(&mut call.attempt, runner);
            }
            if poll.is_ready() {
                self.retire(call, runner);
                return poll;
            }
            if key_generated {
                break;
            }
        }
        Poll::Pending
    }

    fn poll_alarms<S: Fn() -> Settings<'a>>(
        mut self: Pin<&mut Self>,
        call: &mut Call<'a, S, Timed<'a>>,
        cx: &mut Context<'_>,
    ) -> Poll<Event<F::Output>> {
        loop {
            let hedge_time = if self.hedges_pending() < MOST_HEDGES_PENDING {
                call.hedge_time()
            } else {
                Time::Never
            };
            let clock_tolerance = call.settings().clock_tolerance();
            let (mut at, mut marked, mut key_generated) = (hedge_time, false, false);
            for runner in self.runners() {
                let (attempt, _) = self.as_mut().runner(&mut call.attempt, runner);
                at = at.min(attempt.alarm(clock_tolerance));
                marked |= attempt.frame.is_marked();
                key_generated |= attempt.frame.key_generated();
            }
            call.pass_marks_outward(marked);

            ready!(self.as_mut().project().timer.poll_until(at, cx));

            for runner in self.runners() {
                if self.as_mut().runner(&mut call.attempt, runner).0.is_over(at) {
                    self.retire(call, runner);
                    return Poll::Ready(Event::Cut);
                }
            }
            if hedge_time == at && call.history().grant_hedge(marked, key_generated) {
                return Poll::Ready(Event::HedgeDue);
            }
        }
    }

    /// Takes a finished attempt out of the race, and leaves it where the call will look for it.
    #[inline]
    fn retire<S: Fn() -> Settings<'a>>(
        mut self: Pin<&mut Self>,
        call: &mut Call<'a, S, Timed<'a>>,
        runner: Runner,
    ) {
        match runner {
            Runner::First => self.as_mut().project().first.set(None),
            Runner::Hedge(index) => {
                call.history().hedge = Some(self.as_mut().hedges().remove(index).attempt)
            }
        }
        if let Some(history) = &mut *call.history {
            history.others_pending = self.runners().count();
        }
    }

    #[cold]
    fn drop_all_but(mut self: Pin<&mut Self>, first: &mut Attempt<'a>, runner: Runner) -> Runner {
        let mut this = self.as_mut().project();
        let Runner::Hedge(index) = runner else {
            *this.hedges = None;
            return runner;
        };
        this.first.set(None);
        *first = Attempt::IDLE;
        let hedges = self.hedges();
        hedges.swap(0, index);
        hedges.truncate(1);
        Runner::Hedge(0)
    }
}
