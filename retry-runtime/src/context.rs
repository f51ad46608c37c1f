//! What code inside an attempt can see of it, and what it tells the attempt in return.
//!
//! Both live in thread-locals that are set only while the attempt is being polled. So siblings
//! under `join!` and spawned tasks see nothing, and no allocation is needed. The frame is one word
//! because it is swapped on every poll; the deadline is swapped only by calls that have one.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;

use crate::time::Time;

thread_local! {
    static FRAME: Cell<Frame> = const { Cell::new(Frame::OUTSIDE) };
    static DEADLINE: Cell<Time> = const { Cell::new(Time::Never) };
}

/// An attempt's number (the high half), three flags, and the count of inner calls that marked it.
#[derive(Clone, Copy)]
pub(crate) struct Frame(u64);

impl Frame {
    /// The frame of code that no attempt encloses.
    pub const OUTSIDE: Self = Self(0);

    const KEY_GENERATED: u64 = 1 << 31;
    const REPEATS_KEY: u64 = 1 << 30;
    const IN_HEDGE: u64 = 1 << 29;
    const MARKS: u64 = Self::IN_HEDGE - 1;

    #[inline]
    pub fn current() -> Self {
        FRAME.get()
    }

    #[inline]
    pub fn for_attempt(number: u32, keyed: bool) -> Self {
        // A first attempt also resends its key when a keyed caller is on a repeat.
        let repeats_key = keyed && (number > 1 || Self::current().repeats_key());
        let flags =
            (Self::current().0 & Self::IN_HEDGE) + if repeats_key { Self::REPEATS_KEY } else { 0 };
        Self((u64::from(number) << 32) + flags)
    }

    pub fn into_hedge(self) -> Self {
        Self(self.0 | Self::IN_HEDGE)
    }

    /// Whether this attempt is a hedge, or runs inside one.
    pub fn is_in_hedge(self) -> bool {
        self.0 & Self::IN_HEDGE != 0
    }

    /// From 1, or 0 outside any attempt.
    pub fn number(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether the server may already have seen this attempt's idempotency key.
    #[inline]
    pub fn repeats_key(self) -> bool {
        self.0 & Self::REPEATS_KEY != 0
    }

    #[inline]
    pub fn key_generated(self) -> bool {
        self.0 & Self::KEY_GENERATED != 0
    }

    /// Whether an inner call is retrying, or gave up.
    #[inline]
    pub fn is_marked(self) -> bool {
        self.marks() != 0
    }

    #[inline]
    fn marks(self) -> u64 {
        self.0 & Self::MARKS
    }

    fn with_marks(self, marks: u64) -> Self {
        Self((self.0 & !Self::MARKS) + marks.min(Self::MARKS))
    }

    /// Runs `code` with this frame as the current one, and keeps what `code` adds to it.
    #[inline(always)]
    pub fn enter<R>(&mut self, code: impl FnOnce() -> R) -> R {
        struct Leave<'a>(&'a mut Frame, Frame);

        impl Drop for Leave<'_> {
            #[inline]
            fn drop(&mut self) {
                let Self(inner, outer) = self;
                **inner = FRAME.get();
                FRAME.set(Frame(outer.0 | (inner.0 & Frame::KEY_GENERATED)));
            }
        }

        let outer = FRAME.replace(*self);
        let _leave = Leave(self, outer);
        code()
    }
}

/// Adds a call's mark to the enclosing attempt, or takes it back.
pub(crate) fn mark_enclosing_attempt(marked: bool) {
    let frame = FRAME.get();
    FRAME.set(frame.with_marks(frame.marks().saturating_add_signed(if marked { 1 } else { -1 })));
}

pub(crate) fn note_key_generated() {
    FRAME.set(Frame(FRAME.get().0 | Frame::KEY_GENERATED));
}

#[inline]
pub(crate) fn inherited_deadline() -> Time {
    DEADLINE.get()
}

/// Runs `code` with the inherited deadline no later than `end`.
#[inline(always)]
pub(crate) fn with_deadline<R>(end: Time, code: impl FnOnce() -> R) -> R {
    struct Restore(Time);

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            DEADLINE.set(self.0);
        }
    }

    let _restore = end.if_ever().map(|end| Restore(DEADLINE.replace(DEADLINE.get().min(end))));
    code()
}

/// The number of the innermost running attempt, from 1. `None` outside any attempt.
///
/// ```
/// use retry_runtime::{current_attempt, retry};
///
/// #[retry(when = |_| true, idempotent)]
/// async fn third_time_lucky() -> Result<u32, ()> {
///     current_attempt().filter(|&attempt| attempt == 3).ok_or(())
/// }
///
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// assert_eq!(third_time_lucky().await, Ok(3));
/// assert_eq!(current_attempt(), None);
/// # }
/// ```
pub fn current_attempt() -> Option<u32> {
    Some(Frame::current().number()).filter(|&number| number != 0)
}

/// Runs a call whose failure the body handles, so that its giving up does not stop the enclosing
/// function from retrying.
///
/// The deadline is still inherited, and a key generated inside still forbids a repeat.
///
/// ```
/// use retry_runtime::{optional, retry};
/// # use std::io;
/// # async fn cache_get(_: u32) -> io::Result<String> { Err(io::ErrorKind::TimedOut.into()) }
/// # async fn database_get(_: u32) -> io::Result<String> { Ok("Ada".into()) }
///
/// #[retry(idempotent)]
/// async fn user_name(id: u32) -> io::Result<String> {
///     match optional(cache_get(id)).await {
///         Ok(name) => Ok(name),
///         Err(_) => database_get(id).await,
///     }
/// }
/// # #[tokio::main(flavor = "current_thread")] async fn main() {
/// # assert_eq!(user_name(1).await.unwrap(), "Ada");
/// # }
/// ```
pub async fn optional<F: IntoFuture>(future: F) -> F::Output {
    let mut future = pin!(future.into_future());
    poll_fn(|cx| Frame::current().enter(|| future.as_mut().poll(cx))).await
}
