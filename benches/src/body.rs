//! What the contestants retry.

use std::hint::black_box;
use std::task::Poll;
use std::time::Duration;

use retry_runtime::{Classify, Interrupted};

#[derive(Debug, thiserror::Error, Classify)]
pub enum Fault {
    #[error("connection reset")]
    #[classify(transient)]
    Reset,
    #[error("timed out")]
    #[classify(transient)]
    TimedOut,
    #[error("circuit open")]
    #[classify(permanent)]
    Open,
    #[error(transparent)]
    #[classify(transparent)]
    Interrupted(Box<Interrupted>),
}

impl From<Interrupted> for Fault {
    fn from(interrupted: Interrupted) -> Self {
        Self::Interrupted(Box::new(interrupted))
    }
}

impl Fault {
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Reset | Self::TimedOut)
    }
}

pub type Answer = Result<u64, Fault>;

/// A call to a dependency, with the limits that suit it.
pub trait Body: Copy + Send + Sync + 'static {
    const BASE: Duration = Duration::from_millis(100);
    const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(2);
    const TIMEOUT: Duration = Duration::from_secs(10);

    fn call(self) -> impl Future<Output = Answer> + Send + 'static;
}

/// Succeeds after being pending this many times. I/O is pending at least once.
#[derive(Clone, Copy)]
pub struct Pends<const TIMES: u8>;

pub const READY: Pends<0> = Pends;
pub const PENDING: Pends<1> = Pends;

impl<const TIMES: u8> Body for Pends<TIMES> {
    fn call(self) -> impl Future<Output = Answer> + Send + 'static {
        let mut left = TIMES;
        std::future::poll_fn(move |cx| {
            // The compiler must not know that the call succeeds, or when.
            if black_box(left) == 0 {
                return Poll::Ready(if black_box(true) { Ok(1) } else { Err(Fault::Reset) });
            }
            left -= 1;
            cx.waker().wake_by_ref();
            Poll::Pending
        })
    }
}

/// A closure as a body, with its first wait and its two limits in milliseconds.
#[derive(Clone, Copy)]
pub struct Limited<F, const BASE: u64, const ATTEMPT_TIMEOUT: u64, const TIMEOUT: u64>(pub F);

impl<F, R, const BASE: u64, const ATTEMPT_TIMEOUT: u64, const TIMEOUT: u64> Body
    for Limited<F, BASE, ATTEMPT_TIMEOUT, TIMEOUT>
where
    F: Fn() -> R + Copy + Send + Sync + 'static,
    R: Future<Output = Answer> + Send + 'static,
{
    const BASE: Duration = Duration::from_millis(BASE);
    const ATTEMPT_TIMEOUT: Duration = Duration::from_millis(ATTEMPT_TIMEOUT);
    const TIMEOUT: Duration = Duration::from_millis(TIMEOUT);

    fn call(self) -> impl Future<Output = Answer> + Send + 'static {
        self.0()
    }
}
