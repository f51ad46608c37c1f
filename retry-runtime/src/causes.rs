//! Finds a class in the chain of causes of a type-erased error.

use std::error::Error;
use std::sync::Arc;
use std::{io, iter};

use crate::{Class, Classify, Interrupted};

pub(crate) type Link<'a> = &'a (dyn Error + 'static);

/// Ends the walk of a chain that loops back on itself.
const LONGEST_CHAIN: usize = 1024;

/// `error` and everything it wraps, outermost first.
pub(crate) fn chain(error: Link<'_>) -> impl Iterator<Item = Link<'_>> {
    iter::successors(Some(error), |link| wrapped_by(*link)).take(LONGEST_CHAIN)
}

fn wrapped_by(link: Link<'_>) -> Option<Link<'_>> {
    // The `source` of these two skips the error that they hold.
    if let Some(io) = link.downcast_ref::<io::Error>() {
        io.get_ref().map(|inner| inner as Link<'_>)
    } else if let Some(shared) = link.downcast_ref::<Arc<dyn Error + Send + Sync>>() {
        Some(&**shared)
    } else {
        link.source()
    }
}

/// The class of `link` if it is a `T`, also behind a `Box` or an `Arc`.
pub fn class_as<T: Error + 'static>(link: Link<'_>, classify: fn(&T) -> Class) -> Option<Class> {
    let boxed = || link.downcast_ref::<Box<T>>().map(|error| &**error);
    let shared = || link.downcast_ref::<Arc<T>>().map(|error| &**error);
    link.downcast_ref().or_else(boxed).or_else(shared).map(classify)
}

/// What `causes(..)` found; `None` when no listed type is in the chain.
pub struct Found(pub(crate) Option<Class>);

/// The class of the outermost listed type in the chain.
pub fn find_cause(error: Link<'_>, listed: &[fn(Link<'_>) -> Option<Class>]) -> Found {
    Found(chain(error).find_map(|link| {
        let interrupted = || class_as(link, Interrupted::classify);
        listed.iter().find_map(|class_of| class_of(link)).or_else(interrupted)
    }))
}
