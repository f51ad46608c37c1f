//! The options of `#[retry]` and `retrying!`. Each keeps its tokens, so that a later check can
//! underline it.

mod guard;
mod names;
mod parse;

pub use guard::{Guard, GuardKind, GuardSource};

use std::time::Duration;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Expr, Path, Type};

use crate::tokens::variable_and_fields;

#[derive(Default)]
pub struct Options {
    /// Each option's name and all its tokens, in the order written.
    written: Vec<(&'static str, TokenStream)>,
    pub safety: Option<Safety>,
    /// Options that are setters of `Policy`.
    pub settings: Vec<(&'static str, Value)>,
    pub policy: Option<Expr>,
    pub deadline_from: Option<Expr>,
    pub when: Option<Expr>,
    pub causes: Vec<Type>,
    pub until: Option<Expr>,
    pub on_retry: Option<Expr>,
    pub guards: Vec<Guard>,
    pub keep: Vec<Ident>,
    pub name: Option<Expr>,
    runtime: Option<Path>,
}

/// Why repeating the body is safe.
pub enum Safety {
    Idempotent { explained: bool },
    Key(Expr),
    GeneratedKey(Ident),
}

/// A literal, already checked, or an expression for the compiler to check.
pub enum Value {
    Duration(Duration),
    /// `None` is `unlimited`.
    Max(Option<u32>),
    Factor(f64),
    Jitter(&'static str),
    Expr(Box<Expr>),
}

impl Options {
    /// The tokens of an option, if it was written and not switched off.
    pub fn get(&self, name: &str) -> Option<&TokenStream> {
        self.written.iter().find(|(written, _)| *written == name).map(|(_, tokens)| tokens)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn setting(&self, name: &str) -> Option<&Value> {
        self.settings.iter().find(|(setting, _)| *setting == name).map(|(_, value)| value)
    }

    /// The variable that is the idempotency key, or has it as a field.
    pub fn key_variable(&self) -> Option<&Ident> {
        match self.safety.as_ref()? {
            Safety::Idempotent { .. } => None,
            Safety::Key(key) => variable_and_fields(key, &mut Vec::new()),
            Safety::GeneratedKey(name) => Some(name),
        }
    }

    pub fn keeps(&self, name: &Ident) -> bool {
        self.keep.contains(name)
    }

    /// Whether the runtime may have to end a call with an error of its own.
    pub fn can_interrupt(&self) -> bool {
        ["deadline_from", "timeout", "attempt_timeout", "breaker", "policy"]
            .iter()
            .any(|name| self.has(name))
    }

    /// Whether the runtime may have to know when each attempt starts.
    pub fn is_timed(&self) -> bool {
        self.can_interrupt()
            || ["hedge", "reset_after", "retry_for", "all_errors", "until"]
                .iter()
                .any(|name| self.has(name))
    }

    pub fn runtime(&self) -> TokenStream {
        runtime_path(self.runtime.as_ref())
    }
}

pub fn runtime_path(renamed: Option<&Path>) -> TokenStream {
    renamed.map_or_else(|| quote!(::retry_runtime), |path| quote!(#path))
}
