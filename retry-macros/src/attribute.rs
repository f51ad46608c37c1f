//! `#[retry(..)]`: parse, check, expand.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Result, ReturnType};

use crate::binding;
use crate::body::Facts;
use crate::check::Subject;
use crate::expand::{Arguments, Loop};
use crate::function::Function;
use crate::options::Options;
use crate::tokens::{borrows, mentions, rename_self};

pub fn expand(mut written: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = match Function::parse(item.clone()) {
        Ok(function) => function,
        Err(error) => return error.into_compile_error().into_iter().chain(item).collect(),
    };
    let (mut options, mut checked) = Options::parse(written.clone());
    let code = if options.has("blocking") {
        function.body.clone()
    } else {
        function.find_retried_code(options.has("all_errors"))
    };
    if let Some(renamed) = function.renamed_self() {
        written = rename_self(written, &renamed);
        (options, checked) = Options::parse(written.clone());
    }
    checked = checked.and_then(|()| check_signature(&function, &options));

    let result = function.result.as_ref();
    let bindings = binding::collect(&mut function.signature, &mut function.prelude);
    let names = bindings.iter().map(|binding| &binding.ident).chain(options.key_variable());
    let facts = Facts::of(&code, names);
    checked = checked.and_then(|()| {
        Subject { options: &options, facts: &facts, bindings: Some(&bindings) }.check()
    });

    if let Err(error) = checked {
        // The function is still emitted, so that its callers and the editor keep working.
        let in_options =
            bindings.iter().filter(|binding| mentions(written.clone(), &binding.ident));
        let used: TokenStream = in_options
            .map(|binding::Binding { ident, cfgs, .. }| quote!(#cfgs let _ = &#ident;))
            .collect();
        let stand_in = Loop {
            options: &options,
            arguments: Arguments::default(),
            body: &function.body,
            result,
        }
        .stand_in();
        let (error, function) =
            (error.into_compile_error(), function.rebuild(quote!(#used #stand_in)));
        return quote!(#error #function);
    }
    let result_borrows = borrows(result.to_token_stream());
    let arguments = Arguments::plan(bindings, &mut function.body, &facts, &options, result_borrows);
    function
        .rebuild(Loop { options: &options, arguments, body: &function.body, result }.statements())
}

fn check_signature(function: &Function, options: &Options) -> Result<()> {
    let signature = &function.signature;
    match options.get("blocking") {
        Some(blocking) if function.is_async() => Err(Error::new_spanned(
            blocking,
            "`blocking` sleeps the thread, which in an async function would stall every task on \
             it: remove `blocking`",
        )),
        None if !function.is_async() => Err(Error::new_spanned(
            signature.fn_token,
            "this function is not async, so waiting between attempts would block its thread: make \
             it an `async fn`, or add `blocking` if that is what you want",
        )),
        _ if matches!(signature.output, ReturnType::Default) => Err(Error::new_spanned(
            &signature.ident,
            "`#[retry]` needs a `Result`, because without an error a failed attempt looks like a \
             successful one: return `Result<(), E>`",
        )),
        _ => Ok(()),
    }
}
