//! How a call holds its budget and its breaker.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::{Breaker, Budget};
use crate::site::Site;

/// A budget or a breaker.
pub trait Guard: Send + Sync + Sized + 'static {
    const OPTION: &'static str;

    /// Where a function keeps the first of its guards that nothing else owned.
    fn adopted_by(site: &Site) -> &OnceLock<Arc<Self>>;

    #[cfg(feature = "test-util")]
    fn unused_copy(&self) -> Self;
}

macro_rules! guard {
    ($type:ty, $option:literal, $field:ident) => {
        impl Guard for $type {
            const OPTION: &'static str = $option;

            fn adopted_by(site: &Site) -> &OnceLock<Arc<Self>> {
                &site.rarely_used().$field
            }

            #[cfg(feature = "test-util")]
            fn unused_copy(&self) -> Self {
                self.unused()
            }
        }
    };
}

guard!(Budget, "budget", adopted_budget);
guard!(Breaker, "breaker", adopted_breaker);

/// A reference to a guard, or to the stand-in that a test scope keeps for a function's own.
#[doc(hidden)]
pub enum Lent<'a, G> {
    Shared(&'a G),
    #[cfg(feature = "test-util")]
    StandIn(Arc<G>),
}

impl<G: Guard> Lent<'_, G> {
    /// A guard that belongs to one function.
    #[inline]
    pub fn own(guard: &'static G) -> Self {
        #[cfg(feature = "test-util")]
        if let Some(stand_in) = crate::test_util::with_current(|scope| scope.stand_in_for(guard)) {
            return Self::StandIn(stand_in);
        }
        Self::Shared(guard)
    }
}

impl<G> Clone for Lent<'_, G> {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Shared(guard) => Self::Shared(guard),
            #[cfg(feature = "test-util")]
            Self::StandIn(guard) => Self::StandIn(Arc::clone(guard)),
        }
    }
}

impl<G> Deref for Lent<'_, G> {
    type Target = G;

    #[inline]
    fn deref(&self) -> &G {
        match self {
            Self::Shared(guard) => guard,
            #[cfg(feature = "test-util")]
            Self::StandIn(guard) => guard,
        }
    }
}
