//! The variables that a body starts with: parameters, and `let`s that come before it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::token::Paren;
use syn::{
    Attribute, Expr, FnArg, GenericArgument, Pat, PathArguments, PathSegment, Receiver,
    ReceiverKind, Signature, Stmt, Token, Type, parse_quote,
};

use crate::body::{Facts, Usage};
use crate::tokens::{as_name, is_variable, ungroup_expr, ungroup_type};

pub struct Binding<'f> {
    /// The name in the body. Under `#[async_trait]`, `self` is `__self`.
    pub ident: Ident,
    pub is_self: bool,
    pub kind: Kind,
    /// The `mut` of its declaration, which the expansion may move or add.
    pub mutability: &'f mut Option<Token![mut]>,
    /// Its `#[cfg]` attributes, for each generated use.
    pub cfgs: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Owned,
    /// An `Arc` or an `Rc`.
    Counted,
    Shared,
    Exclusive {
        is_transaction: bool,
    },
    /// A `Pin<&mut T>`.
    Pinned,
}

impl Binding<'_> {
    /// The name as the user wrote it.
    pub fn name(&self) -> Ident {
        if self.is_self { Ident::new("self", self.ident.span()) } else { self.ident.clone() }
    }

    /// Whether it is a `&mut`, pinned or not.
    pub fn is_exclusive(&self) -> bool {
        matches!(self.kind, Kind::Exclusive { .. } | Kind::Pinned)
    }

    /// Whether it is `self`, and all attempts share it. One that the body plainly consumes could
    /// serve only the first, so it is cloned like any other argument.
    pub fn is_lent_self(&self, facts: &Facts) -> bool {
        let name = &self.ident;
        let is_consumed = match self.kind {
            Kind::Owned => facts.uses(name).any(|used| {
                used.usage == Usage::GivenAway || (used.in_move && used.fields.is_empty())
            }),
            Kind::Counted => self.mutability.is_none() && self.may_be_consumed(facts),
            _ => false,
        };
        self.is_self && (!is_consumed || self.must_keep_name(facts))
    }

    pub fn may_be_consumed(&self, facts: &Facts) -> bool {
        facts.is_moved_into_closure(&self.ident)
            || facts.has_use(&self.ident, &[Usage::Dotted, Usage::GivenAway, Usage::Whole])
    }

    /// A format string cannot follow `self` to a new name.
    pub fn must_keep_name(&self, facts: &Facts) -> bool {
        self.ident == "self" && facts.has_use(&self.ident, &[Usage::Formatted])
    }

    pub fn can_change(&self) -> bool {
        self.is_exclusive() || self.mutability.is_some()
    }
}

pub fn collect<'f>(signature: &'f mut Signature, prelude: &'f mut [Stmt]) -> Vec<Binding<'f>> {
    let mut bindings = Vec::new();
    // A `let` that only moves a parameter, as `#[async_trait]` writes them, has its type.
    let mut types = Vec::new();
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                let (ident, ty) = (Ident::from(receiver.self_token), receiver_type(receiver));
                let (kind, cfgs) = (kind_of(&ty), cfgs_of(&receiver.attrs));
                let mutability = &mut receiver.mutability;
                bindings.push(Binding {
                    ident: ident.clone(),
                    is_self: true,
                    kind,
                    mutability,
                    cfgs,
                });
                types.push((ident, ty));
            }
            FnArg::Typed(param) => {
                if let (Pat::Ident(name), false) = (&*param.pat, prelude.is_empty()) {
                    types.push((name.ident.clone(), (*param.ty).clone()));
                }
                add_pattern(&mut param.pat, Some(&param.ty), &cfgs_of(&param.attrs), &mut bindings);
            }
        }
    }
    for statement in prelude {
        let Stmt::Local(local) = statement else { continue };
        let init = local.init.as_ref().map(|init| ungroup_expr(&init.expr));
        let moved = init.and_then(moved_name);
        let ty = match init {
            Some(Expr::Reference(syn::ExprReference { mutability, .. })) => {
                Some(parse_quote!(&#mutability _))
            }
            _ => types.iter().find(|(name, _)| Some(name) == moved).map(|(_, ty)| ty.clone()),
        };
        let mut added = Vec::new();
        add_pattern(&mut local.pat, ty.as_ref(), &cfgs_of(&local.attrs), &mut added);
        for binding in &mut added {
            binding.is_self = binding.ident == "__self";
        }
        bindings.retain(|old| {
            let same_cfgs = |new: &Binding<'_>| new.cfgs.to_string() == old.cfgs.to_string();
            !added.iter().any(|new| new.name() == old.name() && same_cfgs(new))
        });
        bindings.append(&mut added);
    }
    bindings
}

/// `x` of `x` or `{ ..; x }`.
fn moved_name(init: &Expr) -> Option<&Ident> {
    match init {
        Expr::Block(block) => match block.block.stmts.last()? {
            Stmt::Expr(last, None) => as_name(last),
            _ => None,
        },
        other => as_name(other),
    }
}

fn receiver_type(receiver: &Receiver) -> Type {
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => parse_quote!(&#mutability Self),
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        _ => parse_quote!(Self),
    }
}

fn cfgs_of(attrs: &[Attribute]) -> TokenStream {
    let cfgs = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    quote!(#(#cfgs)*)
}

/// Adds each name in a pattern, so that `Json(order)` needs only `order` to be `Clone`.
fn add_pattern<'f>(
    pat: &'f mut Pat,
    ty: Option<&Type>,
    cfgs: &TokenStream,
    out: &mut Vec<Binding<'f>>,
) {
    let ty = ty.map(ungroup_type);
    // Destructuring a reference gives references.
    let of_parts = ty.filter(|ty| matches!(ty, Type::Reference(_)));
    let parts: Vec<&mut Pat> = match pat {
        Pat::Ident(name) if is_variable(&name.ident.to_string()) => {
            let ident = name.ident.clone();
            let (kind, mutability) = match (name.by_ref, name.mutability) {
                (None, _) => (ty.map_or(Kind::Owned, kind_of), &mut name.mutability),
                (Some(_), None) => (Kind::Shared, &mut name.mutability),
                (Some(_), Some(_)) => {
                    (Kind::Exclusive { is_transaction: false }, &mut name.mutability)
                }
            };
            out.push(Binding { ident, is_self: false, kind, mutability, cfgs: cfgs.clone() });
            name.subpat.iter_mut().map(|(_, pat)| &mut **pat).collect()
        }
        Pat::Type(typed) => return add_pattern(&mut typed.pat, Some(&typed.ty), cfgs, out),
        Pat::Paren(inner) => {
            // Once its `mut` has moved, `&(mut n)` must not be told to drop its parentheses.
            inner.paren_token = Paren(Span::mixed_site().located_at(inner.paren_token.span.join()));
            return add_pattern(&mut inner.pat, ty, cfgs, out);
        }
        Pat::Reference(inner) => return add_pattern(&mut inner.pat, None, cfgs, out),
        Pat::Tuple(tuple) => match ty {
            Some(Type::Tuple(types)) if types.elems.len() == tuple.elems.len() => {
                let pairs = tuple.elems.iter_mut().zip(&types.elems);
                return pairs.for_each(|(pat, ty)| add_pattern(pat, Some(ty), cfgs, out));
            }
            _ => tuple.elems.iter_mut().collect(),
        },
        Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
        Pat::Slice(slice) => slice.elems.iter_mut().collect(),
        Pat::Struct(record) => record.fields.iter_mut().map(|field| &mut *field.pat).collect(),
        Pat::Or(cases) => cases.cases.iter_mut().take(1).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| add_pattern(part, of_parts, cfgs, out));
}

fn kind_of(ty: &Type) -> Kind {
    if let Type::Reference(reference) = ungroup_type(ty) {
        let names = ["Transaction", "PgTransaction", "MySqlTransaction", "SqliteTransaction"];
        let is_transaction = is_named(&reference.elem, &names);
        return reference.mutability.map_or(Kind::Shared, |_| Kind::Exclusive { is_transaction });
    }
    let pins = |inner: &Type| matches!(kind_of(inner), Kind::Exclusive { .. });
    if is_named(ty, &["Pin"]) && last_type_argument(ty).is_some_and(pins) {
        Kind::Pinned
    } else if is_named(ty, &["Arc", "Rc"]) {
        Kind::Counted
    } else {
        Kind::Owned
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    let Type::Path(path) = ungroup_type(ty) else { return None };
    path.path.segments.last()
}

fn is_named(ty: &Type, names: &[&str]) -> bool {
    last_segment(ty).is_some_and(|segment| names.iter().any(|name| segment.ident == name))
}

/// `T` of `Name<.., T>`.
pub fn last_type_argument(ty: &Type) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &last_segment(ty)?.arguments else {
        return None;
    };
    let GenericArgument::Type(last) = arguments.args.last()? else { return None };
    Some(last)
}
