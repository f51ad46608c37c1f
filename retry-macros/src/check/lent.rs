//! State that is lent to each attempt must survive a failed one.

use syn::{Error, Result};

use super::Subject;
use crate::binding::Kind;
use crate::body::Emptying;
use crate::tokens::is_variable;

pub fn check(subject: &Subject<'_>) -> Result<()> {
    let options = subject.options;
    for binding in subject.bindings.unwrap_or_default() {
        let (name, is_kept) = (binding.name(), options.keeps(&binding.ident));
        let is_lent = binding.is_exclusive() || binding.is_lent_self(subject.facts) || is_kept;
        if let Some(hedge) = options.get("hedge").filter(|_| is_lent && binding.can_change()) {
            let message = format!(
                "hedged attempts run at the same time, so they cannot all change `{name}`: take it \
                 by `&` reference, or remove `hedge`"
            );
            return Err(Error::new_spanned(hedge, message));
        }
        if binding.kind == (Kind::Exclusive { is_transaction: true }) && !is_kept {
            let message = format!(
                "after a conflict the database has rolled back all of `{name}`, so retrying only \
                 this part would lose the earlier writes: put `#[retry]` on the function that \
                 begins and commits the transaction, or write `keep({name})` if this one uses a \
                 savepoint"
            );
            return Err(Error::new(name.span(), message));
        }
    }
    let Some(emptying) =
        subject.facts.emptyings.iter().find(|emptying| loses_data(subject, emptying))
    else {
        return Ok(());
    };
    let (operation, name) = (&emptying.operation, emptying.variable.replace("__self", "self"));
    let message = format!(
        "`{operation}` takes data out of `{name}`, which all attempts share, so a retry would send \
         nothing and report success: send a borrow or a clone and clear it after the success, or \
         write `keep({name})` if the change is meant to carry over"
    );
    Err(Error::new(emptying.span, message))
}

fn loses_data(subject: &Subject<'_>, emptying: &Emptying) -> bool {
    if subject.options.keep.iter().any(|kept| emptying.is_of(kept)) {
        return false;
    }
    let Some(bindings) = subject.bindings else { return is_variable(&emptying.variable) };
    let mut emptied = bindings.iter().filter(|binding| emptying.is_of(&binding.ident));
    emptied.any(|binding| {
        // The clones of an `Arc<Self>` are all the same value.
        binding.is_lent_self(subject.facts)
            || binding.is_exclusive()
            || emptying.is_shared
            || (binding.is_self && binding.kind == Kind::Counted)
    })
}
