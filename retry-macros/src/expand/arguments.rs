//! Gives each attempt the arguments as the caller passed them.
//!
//! ```text
//! async fn f(&mut self, mut buffer: Vec<u8>, name: String) { BODY }   // which only says `&name`
//!
//! async fn f(&mut self, buffer: Vec<u8>, mut name: String) {
//!     loop {
//!         let copy = fresh(&buffer);
//!         async { let _ = &mut *self; let mut buffer = copy.take(); let _ = &mut name; BODY }
//! ```
//!
//! Copying outside the block and borrowing uniquely inside it means that no argument has to be
//! `Sync` for the future to be `Send`.

use proc_macro2::{Group, Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Token;

use super::local;
use crate::binding::{Binding, Kind};
use crate::body::{Facts, Usage};
use crate::options::Options;
use crate::tokens::{mentions, point_at, regroup, rename_self};

#[derive(Default)]
pub struct Arguments {
    pub(super) before_attempt: TokenStream,
    pub(super) in_attempt: TokenStream,
    owned: Vec<Ident>,
}

enum Passing {
    /// The block captures it as the body's use requires.
    AsUsed,
    Cloned,
    /// Lent through a new `&mut`, which the body is free to move.
    Reborrowed,
    /// Lent under its own name, by a unique borrow.
    Unique,
}

impl Arguments {
    /// Moves the `mut`s of `bindings` to where they are needed, and renames `self` in the body if
    /// the attempt has to have its own.
    pub fn plan(
        bindings: Vec<Binding<'_>>,
        body: &mut Group,
        facts: &Facts,
        options: &Options,
        result_borrows: bool,
    ) -> Self {
        let runtime = options.runtime();
        let mut plan = Self::default();
        for (index, binding) in bindings.into_iter().enumerate() {
            let passing = passing(&binding, body, facts, options, result_borrows);
            let Binding { ident, kind, mutability, cfgs, .. } = binding;
            let mut inner = ident.clone();
            if ident == "self" && matches!(passing, Passing::Cloned | Passing::Reborrowed) {
                inner = local("self_");
                *body = regroup(body, rename_self(body.stream(), &inner));
            }
            let added_mut = Some(Token![mut](proc_macro2::Span::mixed_site()));
            let statement = match (passing, kind) {
                (Passing::AsUsed, _) => None,
                (Passing::Cloned, _) => {
                    let copy = local(&format!("retry_argument_{index}"));
                    // Unless it is `mut`, clippy tells a plain function to take it by reference.
                    let outer = added_mut.filter(|_| options.has("blocking") && ident != "self");
                    let mutability = std::mem::replace(mutability, outer);
                    let borrow = point_at(&ident, quote!(&#outer (#ident)));
                    let fresh = point_at(
                        &ident,
                        quote!(#runtime::requirements::CloneForEachAttempt::fresh(#borrow)),
                    );
                    plan.before_attempt.extend(quote!(#cfgs let #copy = #fresh;));
                    Some(quote!(let #mutability #inner = #copy.take();))
                }
                (Passing::Reborrowed, Kind::Pinned) => {
                    let mutability = std::mem::replace(mutability, added_mut);
                    Some(quote!(let #mutability #inner = #ident.as_mut();))
                }
                (Passing::Reborrowed, _) => {
                    let mutability = mutability.take();
                    Some(quote!(let #mutability #inner = &mut *#ident;))
                }
                (Passing::Unique, Kind::Exclusive { .. }) => Some(quote!(let _ = &mut *#ident;)),
                (Passing::Unique, _) => {
                    *mutability = mutability.or(added_mut);
                    Some(quote!(let _ = &mut #ident;))
                }
            };
            plan.in_attempt.extend(statement.map(|statement| quote!(#cfgs #statement)));
            if matches!(kind, Kind::Owned | Kind::Counted) {
                plan.owned.push(ident);
            }
        }
        plan
    }

    /// Whether this is a parameter that the call takes by value.
    pub(super) fn is_owned(&self, name: &Ident) -> bool {
        self.owned.contains(name)
    }
}

fn passing(
    binding: &Binding<'_>,
    body: &Group,
    facts: &Facts,
    options: &Options,
    result_borrows: bool,
) -> Passing {
    let name = &binding.ident;
    let (is_mut, is_kept) = (binding.mutability.is_some(), options.keeps(name));
    let is_used_whole =
        facts.is_moved_into_closure(name) || facts.has_use(name, &[Usage::GivenAway, Usage::Whole]);
    // A missed use of a `mut` one would leak silently, so any word that spells it counts.
    if facts.uses(name).next().is_none() && !(is_mut && mentions(body.stream(), name)) {
        return Passing::AsUsed;
    }
    match binding.kind {
        Kind::Shared if is_mut && !is_kept => Passing::Cloned,
        Kind::Shared => Passing::AsUsed,
        // A unique borrow could not be returned from a loop.
        Kind::Exclusive { .. } | Kind::Pinned if result_borrows && !is_mut => Passing::AsUsed,
        Kind::Exclusive { .. } | Kind::Pinned
            if binding.must_keep_name(facts) || (is_mut && is_kept) =>
        {
            Passing::Unique
        }
        Kind::Exclusive { .. } if name == "self" && !is_used_whole => Passing::Unique,
        Kind::Exclusive { .. } | Kind::Pinned => Passing::Reborrowed,
        _ if !binding.is_lent_self(facts)
            && !is_kept
            && (is_mut || binding.may_be_consumed(facts)) =>
        {
            Passing::Cloned
        }
        _ if is_borrowed_meanwhile(name, options) => Passing::AsUsed,
        _ => Passing::Unique,
    }
}

/// Whether something else holds a borrow of the variable during an attempt.
fn is_borrowed_meanwhile(name: &Ident, options: &Options) -> bool {
    let mut guards = options.guards.iter().filter_map(|guard| guard.expr());
    options.key_variable() == Some(name)
        || options.has("hedge")
        || guards.any(|expr| mentions(expr.to_token_stream(), name))
}
