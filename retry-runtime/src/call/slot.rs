//! Where a call keeps its attempt. A function with no option that needs the attempt's start
//! keeps one word of it, and no timer, which makes its future small and its calls quick.

use std::mem::ManuallyDrop;
use std::pin::Pin;

use super::attempt::Attempt;
use crate::context::Frame;
use crate::time::Timer;

pub trait Slot<'a> {
    const IDLE: Self;
    const IS_TIMED: bool;

    fn with<R>(&mut self, code: impl FnOnce(&mut Attempt<'a>) -> R) -> R;
}

#[doc(hidden)]
pub struct Untimed(Frame);

impl<'a> Slot<'a> for Untimed {
    const IDLE: Self = Self(Frame::OUTSIDE);
    const IS_TIMED: bool = false;

    #[inline(always)]
    fn with<R>(&mut self, code: impl FnOnce(&mut Attempt<'a>) -> R) -> R {
        // It holds no permit to drop, and with no destructor it can stay in registers.
        let mut attempt = ManuallyDrop::new(Attempt { frame: self.0, ..Attempt::IDLE });
        let result = code(&mut attempt);
        self.0 = attempt.frame;
        result
    }
}

#[doc(hidden)]
pub type Timed<'a> = Attempt<'a>;

impl<'a> Slot<'a> for Timed<'a> {
    const IDLE: Self = Self::IDLE;
    const IS_TIMED: bool = true;

    #[inline(always)]
    fn with<R>(&mut self, code: impl FnOnce(&mut Self) -> R) -> R {
        code(self)
    }
}

/// The timer beside a slot, or `()` for none.
pub trait MaybeTimer {
    fn get(self: Pin<&mut Self>) -> Option<Pin<&mut Timer>>;
}

impl MaybeTimer for () {
    #[inline(always)]
    fn get(self: Pin<&mut Self>) -> Option<Pin<&mut Timer>> {
        None
    }
}

impl MaybeTimer for Timer {
    #[inline(always)]
    fn get(self: Pin<&mut Self>) -> Option<Pin<&mut Timer>> {
        Some(self)
    }
}
