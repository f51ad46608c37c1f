//! Everything that an expansion names, besides the public API. It may change in any release.

pub use core::clone::Clone;
pub use core::convert::{From, identity};
pub use core::option::Option::Some;
pub use core::pin::pin;
pub use core::primitive::f64;
pub use core::time::Duration;

pub use crate::call::{Call, Race, Settings, Timed, Untimed};
pub use crate::causes::{class_as, find_cause};
pub use crate::failure::Errors;
pub use crate::guards::Lent;
pub use crate::site::Site;

/// Stands in a branch that is never taken, to tell the compiler the body's type.
pub fn never<T>() -> T {
    unreachable!("only the type of this call is used")
}

/// An attempt's copy of an argument. It is not `Copy`, so the attempt takes it and does not borrow
/// it, and the argument need not be `Sync`.
pub struct Fresh<T>(pub(crate) T);

impl<T> Fresh<T> {
    #[inline]
    pub fn take(self) -> T {
        self.0
    }
}

/// Runs the closure that a blocking block's `return` and `?` leave.
#[inline]
pub fn call_once<R>(block: impl FnOnce() -> R) -> R {
    block()
}
