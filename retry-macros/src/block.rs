//! `retrying!(options, async { .. })`: parse, check, expand.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Result};

use crate::body::Facts;
use crate::check::Subject;
use crate::expand::{Arguments, Loop};
use crate::options::Options;
use crate::tokens::{as_group, is_punct, is_word};

struct Block {
    options: TokenStream,
    /// `async`, `async move`, or nothing for blocking code.
    keywords: TokenStream,
    body: Group,
}

pub fn expand(input: TokenStream) -> TokenStream {
    let Block { options, keywords, body } = match split(input) {
        Ok(block) => block,
        Err(error) => return error.into_compile_error(),
    };
    let (options, parsed) = Options::parse(options);
    let checked = parsed.and_then(|()| check_keywords(&keywords, &body, &options)).and_then(|()| {
        let facts = Facts::of(&body, options.key_variable());
        Subject { options: &options, facts: &facts, bindings: None }.check()
    });
    let retry_loop =
        Loop { options: &options, arguments: Arguments::default(), body: &body, result: None };
    let (error, statements) = match checked {
        Ok(()) => (None, retry_loop.statements()),
        Err(error) => (Some(error.into_compile_error()), retry_loop.stand_in()),
    };
    let runtime = options.runtime();
    let code = if keywords.is_empty() {
        quote!(#runtime::__private::call_once(|| { #statements }))
    } else {
        quote!(#keywords { #statements })
    };
    // The error is the value, so that nothing follows from the block's type.
    error.map_or(code.clone(), |error| quote!({ let _ = #code; #error }))
}

fn split(input: TokenStream) -> Result<Block> {
    let mut tokens: Vec<_> = input.into_iter().collect();
    tokens.pop_if(|last| is_punct(last, ','));
    // An `$e:expr` arrives in an invisible group.
    let is_invisible = |token: &mut TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::None);
    if let Some(TokenTree::Group(last)) = tokens.pop_if(is_invisible) {
        tokens.extend(last.stream());
    }
    let body = tokens.pop().and_then(|last| as_group(&last, Delimiter::Brace));
    let keywords = ["move", "async"].map(|word| tokens.pop_if(|last| is_word(last, word)));
    let is_apart = tokens.last().is_none_or(|last| is_punct(last, ','));
    match (body, keywords) {
        (Some(body), [capture, keyword])
            if is_apart && (keyword.is_some() || capture.is_none()) =>
        {
            Ok(Block {
                options: tokens.into_iter().collect(),
                keywords: quote!(#keyword #capture),
                body,
            })
        }
        _ => Err(Error::new(
            Span::call_site(),
            "`retrying!` takes options and then a block, which it can run more than once: \
             `retrying!(max = 3, idempotent, async { fetch().await })`",
        )),
    }
}

fn check_keywords(keywords: &TokenStream, body: &Group, options: &Options) -> Result<()> {
    match options.get("blocking") {
        Some(blocking) if !keywords.is_empty() => Err(Error::new_spanned(
            blocking,
            "`blocking` sleeps the thread, which around an async block would stall every task on \
             it: remove `blocking`",
        )),
        None if keywords.is_empty() => Err(Error::new(
            body.span_open(),
            "this block is not async, so waiting between attempts would block its thread: write \
             `async { .. }`, or add `blocking` if that is what you want",
        )),
        _ => Ok(()),
    }
}
