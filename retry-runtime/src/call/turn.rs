//! Takes an attempt's outcome through the user's closures to the call's result.
//!
//! Each closure is a step of its own, so that it is made where it is used and no two of them
//! borrow at once.

use std::fmt;
use std::time::Duration;

use super::outcome::{Event, Outcome, TextOf};
use super::setback::Sequel;
use super::slot::Slot;
use super::{Call, Settings};
use crate::failure::Errors;
use crate::requirements::BoolOrClass;
use crate::text::quote;
use crate::{Class, Failure, Interrupted};

/// What `on_retry` sees, just before the wait.
///
/// ```
/// use retry_runtime::retry;
/// use std::io;
///
/// #[retry(max = 1, jitter = "none", on_retry = |event| log.push(event.to_string()), idempotent)]
/// async fn ping(log: &mut Vec<String>) -> io::Result<()> {
///     Err(io::ErrorKind::TimedOut.into())
/// }
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let mut log = Vec::new();
/// ping(&mut log).await.unwrap_err();
/// assert_eq!(log, ["attempt 1 failed (timed out); retrying in 100ms"]);
/// # }
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct RetryEvent<'a, E> {
    /// How many attempts have started: 1 before the first retry.
    pub attempt: u32,
    /// The attempt's error. `None` for a value that failed `until`, and for an attempt that timed
    /// out in a function with `all_errors`.
    pub error: Option<&'a E>,
    /// How long until the next attempt, the server's hint included.
    pub wait: Duration,
    /// How long until the deadline, if there is one.
    pub time_left: Option<Duration>,
}

impl<E: fmt::Display> fmt::Display for RetryEvent<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.error {
            Some(error) => write!(f, "attempt {} failed ({})", self.attempt, quote(error))?,
            None => write!(f, "attempt {} did not finish", self.attempt)?,
        }
        write!(f, "; retrying in {:?}", Duration::from_millis(self.wait.as_millis() as u64))
    }
}

/// An outcome that has not been judged yet.
pub struct Turn<'c, 'a, S, A, T, E> {
    call: &'c mut Call<'a, S, A>,
    event: Event<Result<T, E>>,
    text: TextOf<E>,
    convert: Option<fn(Interrupted) -> E>,
    finished: bool,
}

/// An outcome that has been judged.
pub enum Verdict<T, E> {
    Success(T),
    Setback(Judged<T, E>),
}

pub struct Judged<T, E> {
    last: Last<T, E>,
    sequel: Sequel,
}

enum Last<T, E> {
    Unfinished(T),
    Error(E),
    /// Only where there is no conversion to `E`.
    Interrupted(Interrupted),
    Nothing,
}

impl<'c, 'a, S: Fn() -> Settings<'a>, A: Slot<'a>, T, E> Turn<'c, 'a, S, A, T, E> {
    #[inline(always)]
    pub(crate) fn new(
        text: TextOf<E>,
        outcome: Outcome<Result<T, E>>,
        call: &'c mut Call<'a, S, A>,
    ) -> Self {
        Self { call, event: outcome.0, text, convert: None, finished: true }
    }

    #[inline(always)]
    pub fn interruptible(mut self, convert: fn(Interrupted) -> E) -> Self {
        self.convert = Some(convert);
        self
    }

    #[inline(always)]
    pub fn until(mut self, is_finished: impl FnOnce(&T) -> bool) -> Self {
        if let Event::Returned(Ok(value)) = &self.event {
            self.finished = is_finished(value);
        }
        self
    }

    /// A pointer, where `when` takes any function, so that a missing `Classify` is one error.
    #[inline(always)]
    pub fn classify(self, classify: fn(&E) -> Class) -> Verdict<T, E> {
        self.when(classify)
    }

    #[inline(always)]
    pub fn when<V: BoolOrClass>(self, classify: impl FnOnce(&E) -> V) -> Verdict<T, E> {
        let Self { call, event, text, convert, finished } = self;
        match event {
            Event::Returned(Ok(value)) if finished => {
                call.succeed();
                Verdict::Success(value)
            }
            event => Verdict::Setback(judge(call, event, text, convert, classify)),
        }
    }
}

#[cold]
#[inline(never)]
fn judge<'a, S: Fn() -> Settings<'a>, A: Slot<'a>, T, E, V: BoolOrClass>(
    call: &mut Call<'a, S, A>,
    event: Event<Result<T, E>>,
    text: TextOf<E>,
    convert: Option<fn(Interrupted) -> E>,
    classify: impl FnOnce(&E) -> V,
) -> Judged<T, E> {
    let (mut attempt, history) = call.take_ended();
    let interrupted = |(why, sequel)| match convert {
        Some(convert) => (Last::Error(convert(why)), sequel),
        None => (Last::Interrupted(why), sequel),
    };
    let (last, sequel) = match event {
        Event::Returned(Ok(value)) => {
            let sequel = history.unfinished(attempt);
            // If that was a hedge, the original has lost, and must not hold a probe's slot through the wait.
            call.attempt = A::IDLE;
            (Last::Unfinished(value), sequel)
        }
        Event::Returned(Err(error)) => {
            // Inside the attempt's frame, because an HTTP 409 means something else on a repeat.
            let class = attempt.frame.enter(|| classify(&error).into_class());
            let sequel = history.failed(attempt, class, text(&error));
            (Last::Error(error), sequel)
        }
        Event::Cut => interrupted(history.cut(attempt)),
        Event::Refused => interrupted(history.refused()),
        Event::HedgeDue => {
            // Nothing has ended: this is the new hedge, which still waits for its body.
            history.hedge = Some(attempt);
            (Last::Nothing, Sequel::KeepWaiting)
        }
    };
    match (&last, sequel) {
        (Last::Unfinished(_), Sequel::Stop(_)) => call.report.unfinished(),
        (_, Sequel::Stop(summary)) => call.report.gave_up(summary.reason),
        _ => {}
    }
    Judged { last, sequel }
}

impl<T, E> Verdict<T, E> {
    #[inline(always)]
    pub fn on_retry<Ignored>(self, observe: impl FnOnce(&RetryEvent<'_, E>) -> Ignored) -> Self {
        if let Self::Setback(Judged { last, sequel: Sequel::Retry(moment) }) = &self {
            let error = if let Last::Error(error) = last { Some(error) } else { None };
            let (attempt, wait, time_left) = (moment.attempt, moment.wait, moment.time_left);
            observe(&RetryEvent { attempt, error, wait, time_left });
        }
        self
    }

    /// The call's result, or `None` when the loop goes round again.
    #[inline(always)]
    pub fn finish(self) -> Option<Result<T, E>> {
        match self {
            Self::Success(value) => Some(Ok(value)),
            Self::Setback(judged) => judged.finish(),
        }
    }

    /// [`finish`](Self::finish), for `all_errors`.
    #[inline(always)]
    pub fn collect(self, errors: &mut Errors<E>) -> Option<Result<T, Failure<E>>> {
        match self {
            Self::Success(value) => Some(Ok(value)),
            Self::Setback(judged) => judged.collect(errors),
        }
    }
}

impl<T, E> Judged<T, E> {
    /// In line although it is rare: a call would make a success's result go through memory too.
    #[inline(always)]
    fn finish(self) -> Option<Result<T, E>> {
        let Sequel::Stop(_) = self.sequel else { return None };
        match self.last {
            Last::Unfinished(value) => Some(Ok(value)),
            Last::Error(error) => Some(Err(error)),
            Last::Interrupted(_) | Last::Nothing => {
                unreachable!("the macro passes a conversion wherever a call can be interrupted")
            }
        }
    }

    #[cold]
    fn collect(self, errors: &mut Errors<E>) -> Option<Result<T, Failure<E>>> {
        let stop = if let Sequel::Stop(summary) = self.sequel { Some(summary) } else { None };
        let interrupted = match self.last {
            Last::Unfinished(value) => return stop.map(|_| Ok(value)),
            Last::Error(error) => {
                errors.push(error);
                None
            }
            Last::Interrupted(interrupted) => Some(interrupted),
            Last::Nothing => None,
        };
        stop.map(|summary| Err(errors.fail(summary, interrupted)))
    }
}
