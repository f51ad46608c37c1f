//! State that calls share to protect a dependency: the budget and the breaker.

mod breaker;
mod budget;
mod circuit;
mod handle;
mod permit;
mod stamp;
mod steady;
#[cfg(test)]
mod tests;
mod window;

pub use breaker::{Breaker, BreakerState};
pub use budget::Budget;
pub use handle::{Guard, Lent};
pub(crate) use permit::Permit;
pub(crate) use stamp::Stamp;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning: each update leaves the state usable, and a retry loop must not panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
