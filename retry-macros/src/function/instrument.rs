//! Adapts a body that `#[tracing::instrument]` has already wrapped.
//!
//! It moves the body into a future that it awaits at once. The first attempt would thereby consume
//! `self` and every argument, so the `move`s of the wrapper are taken out.

use proc_macro2::{Delimiter, Group, TokenTree};

use crate::tokens::{as_group, is_punct, is_word, regroup};

/// Returns the wrapper, which has the user's code and not the span's mentions of every argument.
pub fn borrow_instead_of_moving(body: &mut Group) -> Option<Group> {
    let mut tokens: Vec<_> = body.stream().into_iter().collect();
    let name = tokens.iter().position(|token| is_word(token, "__tracing_instrument_future"))?;
    // `__tracing_instrument_future = async move { .. }`
    let [_, _, _, keyword, wrapper] = tokens.get(name..name + 5)? else { return None };
    let wrapper = as_group(wrapper, Delimiter::Brace).filter(|_| is_word(keyword, "move"))?;
    let wrapper = without_logging_move(&wrapper);
    tokens.splice(name + 3..name + 5, [wrapper.clone().into()]);
    *body = regroup(body, tokens.into_iter().collect());
    Some(wrapper)
}

/// With `err` or `ret` there is one more: `match async move { .. }.await`, or the same in a `let`.
fn without_logging_move(wrapper: &Group) -> Group {
    let mut tokens: Vec<_> = wrapper.stream().into_iter().collect();
    let awaited_move = |tokens: &[TokenTree]| {
        is_word(&tokens[0], "move") && is_punct(&tokens[2], '.') && is_word(&tokens[3], "await")
    };
    if let Some(index) = tokens.windows(4).take(5).position(awaited_move) {
        tokens.remove(index);
    }
    regroup(wrapper, tokens.into_iter().collect())
}
