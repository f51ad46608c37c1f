//! What all the calls of one function share.

use std::any::type_name;
use std::sync::{Arc, OnceLock};

use crate::report::SiteReport;
use crate::{Breaker, Budget, Policy};

/// The `static` behind one `#[retry]` or `retrying!`.
#[doc(hidden)]
pub struct Site {
    name: Name,
    pub(crate) budget: Budget,
    pub(crate) report: SiteReport,
    rarely_used: OnceLock<Box<RarelyUsed>>,
}

enum Name {
    Given(&'static str),
    /// Gives the path of a type declared inside the function.
    Around(fn() -> &'static str),
}

#[derive(Default)]
pub(crate) struct RarelyUsed {
    path: OnceLock<String>,
    pub adopted_budget: OnceLock<Arc<Budget>>,
    pub adopted_breaker: OnceLock<Arc<Breaker>>,
}

impl Site {
    pub const fn named(name: &'static str) -> Self {
        Self::new(Name::Given(name))
    }

    /// The site of the function in which `Marker` is declared.
    pub const fn around<Marker>() -> Self {
        Self::new(Name::Around(type_name::<Marker>))
    }

    const fn new(name: Name) -> Self {
        Self {
            name,
            budget: const { Budget::new() },
            report: const { SiteReport::new() },
            rarely_used: OnceLock::new(),
        }
    }

    /// For a function that takes a `policy` and cannot hedge.
    #[inline]
    pub fn warn_of_hedge(&'static self, policy: &Policy) {
        if policy.hedge.is_set() {
            self.report.ignored_hedge(self);
        }
    }

    pub(crate) fn rarely_used(&self) -> &RarelyUsed {
        self.rarely_used.get_or_init(Box::default)
    }

    pub(crate) fn name(&'static self) -> &'static str {
        match self.name {
            Name::Given(name) => name,
            Name::Around(marker) => self.rarely_used().path.get_or_init(|| function_path(marker())),
        }
    }
}

fn function_path(marker_path: &str) -> String {
    let function = marker_path.rsplit_once("::").map_or(marker_path, |(function, _)| function);
    function.replace("::{{closure}}", "")
}
