//! What the body does with the variables around it, read from its tokens.
//!
//! Tokens show the inside of `format!`, `json!` and `select!` as well, which a syntax tree would
//! not. They show no types, so these facts rest on spelling.

mod effects;
mod mentions;
mod place;
mod scopes;
#[cfg(test)]
mod tests;
mod token;
mod walk;

use proc_macro2::{Group, Ident, Span};

use self::token::name_of;

#[derive(Default)]
pub struct Facts {
    variables: Vec<Variable>,
    pub emptyings: Vec<Emptying>,
    /// The first HTTP method that is not idempotent.
    pub http_write: Option<(&'static str, Span)>,
}

/// What happens under one name, in the order of the source.
struct Variable {
    name: String,
    mentions: Vec<Mention>,
    replacements: Vec<Replacement>,
}

pub struct Mention {
    pub usage: Usage,
    /// `a`, `b` of `name.a.b`.
    pub fields: Vec<String>,
    /// Inside a `move` closure or block, which takes the variable however it is used.
    pub in_move: bool,
    /// How many locals of the body have taken the name.
    shadows: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// `&name` or `&name.field`.
    Borrowed,
    /// `"{name}"` in a macro.
    Formatted,
    /// `name.field` or `name.method()`.
    Dotted,
    /// Plainly by value: `f(name)`, `let other = name` or `name.into_parts()`.
    GivenAway,
    /// Any other use of all of it, such as `match name` or a macro's argument.
    Whole,
}

/// Where a name, or a field under it, may get a value that the caller did not pass.
pub struct Replacement {
    pub by: Replacer,
    pub span: Span,
}

pub enum Replacer {
    /// A `let` whose new value does not come from the old one.
    Let,
    LetMut,
    /// `name.a.b = ..` on a local, or `Type { a: .., ..name }`.
    Assignment(Vec<String>),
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
    /// Uses and replacements are gathered only for `names`.
    pub fn of<'n>(body: &Group, names: impl IntoIterator<Item = &'n Ident>) -> Self {
        let unused =
            |name| Variable { name: name_of(name), mentions: Vec::new(), replacements: Vec::new() };
        let facts = Self { variables: names.into_iter().map(unused).collect(), ..Self::default() };
        walk::walk(&token::read(body.stream()), facts)
    }

    /// The uses of the variable that is declared outside the body under this name.
    pub fn uses(&self, name: &Ident) -> impl Iterator<Item = &Mention> {
        let all = self.variable(&name_of(name)).map_or(&[][..], |variable| &variable.mentions);
        all.iter().filter(|mention| mention.shadows == 0)
    }

    pub fn has_use(&self, name: &Ident, usages: &[Usage]) -> bool {
        self.uses(name).any(|mention| usages.contains(&mention.usage))
    }

    pub fn is_moved_into_closure(&self, name: &Ident) -> bool {
        self.uses(name).any(|mention| mention.in_move)
    }

    pub fn replacements(&self, name: &Ident) -> &[Replacement] {
        self.variable(&name_of(name)).map_or(&[], |variable| &variable.replacements)
    }

    fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    fn variable_mut(&mut self, name: &str) -> Option<&mut Variable> {
        self.variables.iter_mut().find(|variable| variable.name == name)
    }

    fn replace(&mut self, name: &str, by: Replacer, span: Span) {
        if let Some(variable) = self.variable_mut(name) {
            variable.replacements.push(Replacement { by, span });
        }
    }
}

impl Emptying {
    pub fn is_of(&self, name: &Ident) -> bool {
        self.variable == name_of(name)
    }
}
