//! Each library, set up as its documentation suggests, at three levels of protection.

mod backon;
mod by_hand;
mod ours;
mod parts;
mod seatbelt;
mod tokio_retry2;
mod tower;

pub use self::backon::Backon;
pub use self::by_hand::ByHand;
pub use self::ours::Ours;
pub use self::seatbelt::Seatbelt;
pub use self::tokio_retry2::TokioRetry2;
pub use self::tower::Tower;

use crate::body::{Answer, Body};

pub const RETRIES: usize = 3;

/// A retried call, ready to be made from any task.
pub trait Caller: Copy + Send + Sync + 'static {
    fn call(self) -> impl Future<Output = Answer> + Send + 'static;
}

impl<F, R> Caller for F
where
    F: Fn() -> R + Copy + Send + Sync + 'static,
    R: Future<Output = Answer> + Send + 'static,
{
    // Otherwise every contestant would pay for a copy of its future that no user makes.
    #[inline(always)]
    fn call(self) -> impl Future<Output = Answer> + Send + 'static {
        self()
    }
}

/// Each constructor must be called inside the runtime that makes the calls.
pub trait Contestant {
    const NAME: &str;

    fn retry_only<B: Body>(body: B) -> impl Caller;

    /// What a user gets without opting in to anything.
    fn defaults<B: Body>(body: B) -> impl Caller {
        Self::retry_only(body)
    }

    /// With an attempt timeout and a deadline.
    fn timed<B: Body>(body: B) -> impl Caller;

    /// With a budget and a breaker too.
    fn guarded<B: Body>(body: B) -> impl Caller;
}

/// State that calls share, kept for the rest of the run so that no call pays for an `Arc`.
fn shared<T>(state: T) -> &'static T {
    Box::leak(Box::new(state))
}

/// Evaluates to an array with `$code` for us and for each peer, where `$C` is the contestant.
macro_rules! each_library {
    ($C:ident => $code:expr) => {
        each_library!($C => $code; Ours, Backon, TokioRetry2, Tower, Seatbelt)
    };
    ($C:ident => $code:expr; $($library:ident),*) => {
        [$({
            type $C = $crate::contestants::$library;
            $code
        }),*]
    };
}

pub(crate) use each_library;
