//! The macros of `retry-runtime`. Depend on that crate, which re-exports and documents them.
//!
//! Each macro parses its input into a model, checks the model, and expands it. Expansion cannot
//! fail, and emits only glue: all behaviour is in the runtime.

mod attribute;
mod binding;
mod block;
mod body;
mod check;
mod derive;
mod expand;
mod function;
mod options;
mod tokens;
mod values;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn retry(options: TokenStream, function: TokenStream) -> TokenStream {
    attribute::expand(options.into(), function.into()).into()
}

#[proc_macro]
pub fn retrying(input: TokenStream) -> TokenStream {
    block::expand(input.into()).into()
}

#[proc_macro_derive(Classify, attributes(classify))]
pub fn derive_classify(input: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(input)).into()
}

/// The source of `values.rs`, for the runtime to check configuration by the attribute's rules. A
/// macro crate can export nothing else.
#[doc(hidden)]
#[proc_macro]
pub fn value_rules(_: TokenStream) -> TokenStream {
    include_str!("values.rs").parse().expect("the file compiles as part of this crate")
}
