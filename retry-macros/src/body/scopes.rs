//! The locals that are in scope, and the outer variable that each one reaches into.

use std::collections::BTreeMap;

use proc_macro2::Delimiter;

use super::place::{self, Place, Reach};
use super::token::{Kind, Token, text_at, text_before};
use crate::tokens::is_variable;

#[derive(Default)]
pub struct Scopes<'t> {
    /// For each name, innermost last.
    locals: BTreeMap<&'t str, Vec<Option<Origin<'t>>>>,
    declared: Vec<&'t str>,
}

#[derive(Clone, Copy)]
pub struct Origin<'t> {
    pub variable: &'t str,
    pub reach: Reach,
}

/// A variable that a pattern declares.
pub struct Name<'t> {
    pub token: &'t Token,
    pub is_mut: bool,
    is_ref: bool,
    pub origin: Option<Origin<'t>>,
}

impl<'t> Scopes<'t> {
    /// Returns what `leave` takes to end the scope.
    pub fn enter(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, entered: usize) {
        while self.declared.len() > entered {
            self.declared.pop().and_then(|name| self.locals.get_mut(name)?.pop());
        }
    }

    pub fn declare(&mut self, names: &[Name<'t>]) {
        for name in names {
            self.locals.entry(&name.token.text).or_default().push(name.origin);
            self.declared.push(&name.token.text);
        }
    }

    /// How many locals have this name.
    pub fn shadows(&self, name: &str) -> usize {
        self.locals.get(name).map_or(0, Vec::len)
    }

    pub fn origin(&self, place: &Place<'t>) -> Option<Origin<'t>> {
        let root = match self.locals.get(place.root).and_then(|all| all.last()) {
            Some(local) => (*local)?,
            None => Origin { variable: place.root, reach: Reach::Direct },
        };
        Some(Origin { reach: place.reach.unwrap_or(root.reach), ..root })
    }

    /// The names of `pattern`, matched against `value`.
    pub fn bind(&self, pattern: &'t [Token], value: &'t [Token]) -> Vec<Name<'t>> {
        if let (Some(patterns), Some(values)) = (tuple(pattern), tuple(value))
            && patterns.len() == values.len()
        {
            let pairs = patterns.into_iter().zip(values);
            return pairs.flat_map(|(pattern, value)| self.bind(pattern, value)).collect();
        }
        let mut names = names_in(pattern);
        if !names.is_empty()
            && let Some(place) = place::parse(value)
            && let Some(origin) = self.origin(&place)
        {
            for name in &mut names {
                let is_copy = !place.is_reference && !name.is_ref;
                let reach = if is_copy { Reach::Detached } else { origin.reach };
                name.origin = Some(Origin { reach, ..origin });
            }
        }
        names
    }
}

fn tuple(tokens: &[Token]) -> Option<Vec<&[Token]>> {
    let [only] = tokens else { return None };
    let parts = only.group(Delimiter::Parenthesis)?.split(|token| token.text == ",");
    Some(parts.filter(|part| !part.is_empty()).collect())
}

pub fn names_in(pattern: &[Token]) -> Vec<Name<'_>> {
    let mut names = Vec::new();
    for (index, token) in pattern.iter().enumerate() {
        let before = text_before(pattern, index, 1);
        match &token.kind {
            Kind::Group(_, inner) if before != "#" => names.append(&mut names_in(inner)),
            Kind::Word
                if is_variable(&token.text)
                    && !matches!(text_at(pattern, index + 1), ":" | "::" | "!")
                    && !matches!(&*token.text, "mut" | "ref" | "_") =>
            {
                let is_mut = before == "mut";
                let is_ref = is_mut && text_before(pattern, index, 2) == "ref";
                names.push(Name { token, is_mut, is_ref, origin: None });
            }
            _ => {}
        }
    }
    names
}
