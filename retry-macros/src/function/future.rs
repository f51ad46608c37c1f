//! Finds the `async` block of a function that is not `async` itself.
//!
//! ```text
//! fn f() -> impl Future<Output = R> { prelude; async move { BODY } }       // or with `.boxed()`
//! fn f() -> BoxFuture<R> { prelude; Box::pin(async move { BODY }) }
//! fn f() -> Pin<Box<..>> { Box::pin(async move { prelude; let __ret: R = { BODY }; __ret }) }
//! fn f() -> R { let body = async { BODY }; ..block_on(body) }              // tokio::test, main
//! fn f() -> impl Future<Output = R> { BODY }                               // any other future
//! ```
//!
//! The third is what `#[async_trait]` leaves.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::{Block, GenericArgument, PathArguments, Stmt, Type, TypeParamBound};

use super::{Function, Shape};
use crate::binding::last_type_argument;
use crate::tokens::{as_group, is_punct, is_word, regroup, ungroup_type};

/// What stands around the retried code.
#[derive(Default)]
pub struct Surroundings {
    pub prelude_is_inside: bool,
    /// What comes between the prelude and the `async` block, or its parentheses.
    before: TokenStream,
    parentheses: Option<Group>,
    after: TokenStream,
}

impl Surroundings {
    pub fn around(&self, prelude: &[Stmt], statements: &TokenStream) -> TokenStream {
        let (outside, inside) =
            if self.prelude_is_inside { (&[][..], prelude) } else { (prelude, &[][..]) };
        let mut block = quote!(async move { #(#inside)* #statements });
        if let Some(parentheses) = &self.parentheses {
            block = TokenTree::from(regroup(parentheses, block)).into();
        }
        let Self { before, after, .. } = self;
        quote!(#(#outside)* #before #block #after)
    }
}

pub fn look_inside(function: &mut Function) {
    let tokens: Vec<_> = function.body.stream().into_iter().collect();
    let output = function.result.as_ref().and_then(output_of).cloned();
    if let Some((body, surroundings)) = under_tokio_attribute(&tokens) {
        (function.body, function.shape) = (body, Shape::Future(surroundings));
    } else if let Some((prelude, body, mut surroundings)) = ending_in_async_block(&tokens) {
        (function.prelude, function.body) = match under_async_trait(&body) {
            Some(inner) if prelude.is_empty() => {
                surroundings.prelude_is_inside = true;
                inner
            }
            _ => (prelude, body),
        };
        (function.result, function.shape) = (output, Shape::Future(surroundings));
    } else if output.is_some()
        && matches!(function.result.as_ref().map(ungroup_type), Some(Type::ImplTrait(_)))
    {
        let body = &function.body;
        function.body = regroup(body, quote!(let future = #body; future.await));
        // With only the block left, clippy would ask for an `async fn`.
        let (before, after) = (quote!(let future =), quote!(; future));
        let surroundings = Surroundings { before, after, ..Surroundings::default() };
        (function.result, function.shape) = (output, Shape::Future(surroundings));
    }
}

/// The block of `async { .. }` or `async move { .. }` at the start of `tokens`, and what follows.
fn async_block(tokens: &[TokenTree]) -> Option<(Group, &[TokenTree])> {
    let (keyword, rest) = tokens.split_first()?;
    let (block, rest) = rest[usize::from(is_word(rest.first()?, "move"))..].split_first()?;
    Some((as_group(block, Delimiter::Brace).filter(|_| is_word(keyword, "async"))?, rest))
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

fn under_tokio_attribute(tokens: &[TokenTree]) -> Option<(Group, Surroundings)> {
    let (start, rest) = tokens.split_at_checked(3)?;
    let (body, after) =
        async_block(rest).filter(|_| is_word(&start[0], "let") && is_word(&start[1], "body"))?;
    Some((
        body,
        Surroundings { before: stream(start), after: stream(after), ..Surroundings::default() },
    ))
}

fn ending_in_async_block(tokens: &[TokenTree]) -> Option<(Vec<Stmt>, Group, Surroundings)> {
    let tail_start = tokens.iter().rposition(|token| is_punct(token, ';')).map_or(0, |end| end + 1);
    (tail_start..tokens.len()).rev().find_map(|index| {
        let (start, body, surroundings) =
            bare_block_at(tokens, index).or_else(|| pinned_block_at(tokens, index))?;
        Some((Block::parse_within.parse2(stream(&tokens[..start])).ok()?, body, surroundings))
    })
}

fn bare_block_at(tokens: &[TokenTree], index: usize) -> Option<(usize, Group, Surroundings)> {
    let (body, after) = async_block(&tokens[index..])?;
    Some((index, body, Surroundings { after: stream(after), ..Surroundings::default() }))
}

fn pinned_block_at(tokens: &[TokenTree], index: usize) -> Option<(usize, Group, Surroundings)> {
    let parentheses = as_group(&tokens[index], Delimiter::Parenthesis)?;
    let arguments: Vec<_> = parentheses.stream().into_iter().collect();
    let (body, rest) = async_block(&arguments)?;
    let in_path = |token: &TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
    let start = tokens[..index].iter().rposition(|token| !in_path(token)).map_or(0, |end| end + 1);
    let is_pin = tokens[start..index].last().is_some_and(|name| is_word(name, "pin"));
    let surroundings = Surroundings {
        prelude_is_inside: false,
        before: stream(&tokens[start..index]),
        parentheses: Some(parentheses),
        after: stream(&tokens[index + 1..]),
    };
    (is_pin && rest.iter().all(|token| is_punct(token, ','))).then_some((start, body, surroundings))
}

/// The index of `let __ret`.
pub fn start_of_async_trait_body(tokens: &[TokenTree]) -> Option<usize> {
    tokens.windows(2).position(|pair| is_word(&pair[0], "let") && is_word(&pair[1], "__ret"))
}

fn under_async_trait(block: &Group) -> Option<(Vec<Stmt>, Group)> {
    let tokens: Vec<_> = block.stream().into_iter().collect();
    let start = start_of_async_trait_body(&tokens)?;
    let body = tokens[start..].iter().take_while(|token| !is_punct(token, ';')).last()?;
    let prelude = Block::parse_within.parse2(stream(&tokens[..start])).ok()?;
    Some((prelude, as_group(body, Delimiter::Brace)?))
}

/// `R` of `impl Future<Output = R>`, `Pin<Box<dyn Future<Output = R>>>` or `BoxFuture<'_, R>`.
fn output_of(ty: &Type) -> Option<&Type> {
    let bounds = match ungroup_type(ty) {
        Type::ImplTrait(opaque) => &opaque.bounds,
        Type::TraitObject(object) => &object.bounds,
        Type::Path(path) => {
            let (name, argument) =
                (path.path.segments.last()?.ident.to_string(), last_type_argument(ty)?);
            return match &*name {
                "Pin" | "Box" => output_of(argument),
                // Other crates' aliases of this name take `T` and `E` apart.
                "BoxFuture" | "LocalBoxFuture" if has_lifetime_and_output(path) => Some(argument),
                _ => None,
            };
        }
        _ => return None,
    };
    bounds.iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let PathArguments::AngleBracketed(arguments) = &bound.path.segments.last()?.arguments
        else {
            return None;
        };
        arguments.args.iter().find_map(|argument| match argument {
            GenericArgument::AssocType(output) if output.ident == "Output" => Some(&output.ty),
            _ => None,
        })
    })
}

fn has_lifetime_and_output(alias: &syn::TypePath) -> bool {
    let arguments = alias.path.segments.last().map(|segment| &segment.arguments);
    matches!(arguments, Some(PathArguments::AngleBracketed(list))
        if list.args.len() == 2 && matches!(list.args[0], GenericArgument::Lifetime(_)))
}
