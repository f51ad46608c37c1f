//! What the body does with the variables around it, read from its tokens.
//!
//! Tokens show the inside of `format!`, `json!` and `select!` as well, which a syntax tree would
//! not. They show no types, so these facts rest on spelling.

mod place;
mod token;
mod walk;

use std::collections::HashMap;

use proc_macro2::{Group, Ident, Span};

use self::token::name_of;

#[derive(Default)]
pub struct Facts {
    /// By name, in the order of the source.
    mentions: HashMap<String, Vec<Mention>>,
    /// Each `let` of a name whose new value does not come from the old one.
    replacements: Vec<(String, Span)>,
    pub emptyings: Vec<Emptying>,
    /// The first HTTP method that is not idempotent.
    pub http_write: Option<(&'static str, Span)>,
}

pub struct Mention {
    pub usage: Usage,
    /// `a`, `b` of `name.a.b`.
    pub fields: Vec<String>,
    /// Inside a `move` closure or block, which takes the variable however it is used.
    pub in_move: bool,
    /// A local of the body has taken the name.
    pub shadowed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// `&name` or `&name.field`.
    Borrowed,
    /// `"{name}"` in a macro.
    Formatted,
    /// `name.field` or `name.method()`.
    Dotted,
    Whole,
}

/// A `drain`, `split_off`, `mem::take` or `mem::replace` of something declared outside the body.
pub struct Emptying {
    pub variable: String,
    /// It is behind a lock or a cell, so copies of the variable share it.
    pub is_shared: bool,
    pub operation: String,
    pub span: Span,
}

impl Facts {
    pub fn of(body: &Group) -> Self {
        walk::walk(&token::read(body.stream()))
    }

    /// The uses of the variable that is declared outside the body under this name.
    pub fn uses(&self, name: &Ident) -> impl Iterator<Item = &Mention> {
        self.mentions.get(&name_of(name)).into_iter().flatten().filter(|mention| !mention.shadowed)
    }

    /// Whether the name appears as a variable at all, even where a local seems to shadow it.
    pub fn names(&self, name: &Ident) -> bool {
        self.mentions.contains_key(&name_of(name))
    }

    pub fn replacement(&self, name: &Ident) -> Option<Span> {
        let name = name_of(name);
        self.replacements.iter().find(|(replaced, _)| *replaced == name).map(|(_, span)| *span)
    }
}

impl Emptying {
    pub fn is_of(&self, name: &Ident) -> bool {
        self.variable == name_of(name)
    }
}
