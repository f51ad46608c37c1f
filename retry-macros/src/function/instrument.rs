//! Adapts a body that `#[tracing::instrument]` has already wrapped.
//!
//! It moves the body into a future that it awaits at once. The first attempt would thereby consume
//! `self` and every argument, so the `move`s of the wrapper are taken out.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Stmt;

use super::future::start_of_async_trait_body;
use crate::tokens::{as_group, is_punct, is_word, regroup};

/// Returns the wrapper, which has the user's code and not the span's mentions of every argument.
pub fn borrow_instead_of_moving(body: &mut Group, prelude: &mut Vec<Stmt>) -> Option<Group> {
    let mut tokens: Vec<_> = body.stream().into_iter().collect();
    let name = tokens.iter().position(|token| is_word(token, "__tracing_instrument_future"))?;
    // `__tracing_instrument_future = async move { .. }`
    let [_, _, _, keyword, wrapper] = tokens.get(name..name + 5)? else { return None };
    let wrapper = as_group(wrapper, Delimiter::Brace).filter(|_| is_word(keyword, "move"))?;
    let wrapper = without_logging_move(&wrapper);
    let wrapper = without_parameter_moves(&wrapper, prelude).unwrap_or(wrapper);
    tokens.splice(name + 3..name + 5, [wrapper.clone().into()]);
    *body = regroup(body, tokens.into_iter().collect());
    Some(wrapper)
}

/// With `err` or `ret` there is one more: `match async move { .. }.await`, or the same in a `let`.
fn without_logging_move(wrapper: &Group) -> Group {
    let mut tokens: Vec<_> = wrapper.stream().into_iter().collect();
    if let Some(index) = tokens.iter().take(5).position(|token| is_word(token, "move")) {
        tokens.remove(index);
    }
    regroup(wrapper, tokens.into_iter().collect())
}

/// `#[async_trait]` puts a `let x = x;` for each parameter before its `let __ret`. Inside the
/// wrapper that would pass for the body's use of `x`, so it goes to `prelude`.
fn without_parameter_moves(block: &Group, prelude: &mut Vec<Stmt>) -> Option<Group> {
    let mut tokens: Vec<_> = block.stream().into_iter().collect();
    let Some(mut end) = start_of_async_trait_body(&tokens) else {
        let (index, inner) = tokens
            .iter()
            .enumerate()
            .find_map(|(index, token)| Some((index, as_group(token, Delimiter::Brace)?)))?;
        tokens[index] = without_parameter_moves(&inner, prelude)?.into();
        return Some(regroup(block, tokens.into_iter().collect()));
    };
    let mut start = 0;
    while start < end {
        let is_attributed = start > 0 && as_group(&tokens[start - 1], Delimiter::Bracket).is_some();
        match length_of_move(&tokens[start..end]).filter(|_| !is_attributed) {
            Some(length) => {
                prelude.extend(syn::parse2(tokens.drain(start..start + length).collect()));
                end -= length;
            }
            None => start += 1,
        }
    }
    Some(regroup(block, tokens.into_iter().collect()))
}

/// How many tokens make up the `let x = x;` or `let mut x = x;` that `tokens` start with.
fn length_of_move(tokens: &[TokenTree]) -> Option<usize> {
    let name = 1 + usize::from(is_word(tokens.get(1)?, "mut"));
    let [TokenTree::Ident(new), equals, TokenTree::Ident(old), end] = tokens.get(name..name + 4)?
    else {
        return None;
    };
    let is_move =
        is_word(&tokens[0], "let") && new == old && is_punct(equals, '=') && is_punct(end, ';');
    is_move.then_some(name + 4)
}

/// Takes out the statements by which `#[instrument]` and `#[async_trait]` give the body the
/// function's type, which with `all_errors` it does not have.
pub fn without_result_type(block: &Group) -> Group {
    let mut tokens: Vec<_> = block.stream().into_iter().collect();
    let is_hint = |pair: &[TokenTree]| {
        is_word(&pair[0], "return")
            && (is_word(&pair[1], "__tracing_attr_fake_return") || is_word(&pair[1], "__ret"))
    };
    if tokens.windows(2).any(is_hint) {
        return regroup(block, TokenStream::new());
    }
    // `let __ret: Type = { .. };`
    if let Some(start) = start_of_async_trait_body(&tokens)
        && let Some(equals) = tokens.iter().rposition(|token| is_punct(token, '='))
    {
        tokens.drain(equals.min(start + 2)..equals);
    }
    for token in &mut tokens {
        if let TokenTree::Group(group) = token {
            *group = without_result_type(group);
        }
    }
    regroup(block, tokens.into_iter().collect())
}
