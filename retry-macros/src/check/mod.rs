//! The policy lint: every rule that needs no types. The first one broken is the one reported.

mod idempotency;
mod lent;
mod options;

use syn::Result;

use crate::binding::Binding;
use crate::body::Facts;
use crate::options::Options;

/// Code that is to be retried, and what is known about it.
pub struct Subject<'s> {
    pub options: &'s Options,
    pub facts: &'s Facts,
    /// `None` for a block, whose surroundings a macro cannot see.
    pub bindings: Option<&'s [Binding<'s>]>,
}

impl Subject<'_> {
    pub fn check(&self) -> Result<()> {
        options::check(self)?;
        idempotency::check(self)?;
        lent::check(self)
    }

    fn binding(&self, name: &proc_macro2::Ident) -> Option<&Binding<'_>> {
        self.bindings?.iter().find(|binding| binding.ident == *name)
    }

    /// Whether this is a function, and has no parameter of this name.
    fn lacks(&self, name: &proc_macro2::Ident) -> bool {
        self.bindings.is_some() && self.binding(name).is_none()
    }

    /// The parameters, for a message about a name that is not one of them.
    fn parameters(&self) -> String {
        let names: Vec<_> =
            self.bindings.unwrap_or_default().iter().map(|b| format!("`{}`", b.name())).collect();
        if names.is_empty() {
            "this function has none".to_owned()
        } else {
            format!("this function has {}", names.join(", "))
        }
    }
}
