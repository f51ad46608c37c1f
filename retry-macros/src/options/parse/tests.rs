use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use rand::prelude::*;

use super::{OPTIONS, Options};

const FRAGMENTS: &str = r#"= = = , , , ; : :: . .. - & | || ! ? # < > => 'a _ self Self r#fn async move
    let for in if match fn use mut true false unlimited full ctx key order buffer id post drain take mem
    Breaker::new() Budget::default() 0 1 4 1.5 1e999 5s 1M 0xff 4294967296 340282366920938463463374607431768211456
    'c' b"x" "" "0" "full" "1m_30s" "-1s" "1.s" "ü" "{key}" "{" "nan" "18446744073709551615s1000ms"
    "18446744073709551615s999999999ns1ns" "99999999999999999999y" "0.0000000001ns" "1.5d""#;

fn random_tokens(random: &mut StdRng, depth: u32) -> TokenStream {
    let fragments: Vec<_> = FRAGMENTS.split_whitespace().collect();
    let mut tokens = TokenStream::new();
    for _ in 0..random.random_range(0..7) {
        let (name, example) = OPTIONS.choose(random).unwrap();
        let fragment = fragments.choose(random).unwrap();
        let text = match random.random_range(0..9) {
            0..=1 => format!("{example},"),
            2..=3 => format!("{name} = {fragment},"),
            4 => (*name).to_owned(),
            5 if depth > 0 => {
                let delimiters =
                    [Delimiter::Parenthesis, Delimiter::Brace, Delimiter::Bracket, Delimiter::None];
                let group = Group::new(
                    *delimiters.choose(random).unwrap(),
                    random_tokens(random, depth - 1),
                );
                tokens.extend([TokenTree::from(group)]);
                continue;
            }
            _ => (*fragment).to_owned(),
        };
        tokens.extend(text.parse::<TokenStream>().unwrap());
    }
    tokens
}

#[test]
fn random_options_and_bodies_never_panic() {
    let mut random = StdRng::seed_from_u64(7);
    let (mut accepted, mut rejected) = (0, 0);
    for round in 0..10_000 {
        let (options, body) = (random_tokens(&mut random, 2), random_tokens(&mut random, 3));
        let options = if round % 2 == 0 { quote!(idempotent, #options) } else { options };
        let function = quote! {
            async fn f(&mut self, ctx: &Ctx, order: Order, buffer: &mut Vec<u8>) -> R { #body }
        };
        crate::block::expand(quote!(#options, async { #body }));
        match crate::attribute::expand(options, function)
            .to_string()
            .matches("compile_error")
            .count()
        {
            0 => accepted += 1,
            1 => rejected += 1,
            errors => panic!("{errors} errors in round {round}"),
        }
    }
    assert!(accepted > 500 && rejected > 500, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn another_librarys_name_for_an_option_points_to_ours() {
    for (theirs, ours) in [
        (quote!(deadline = ctx), "deadline_from = ctx"),
        (quote!(retry_if = check), "when = |e| e.is_timeout()"),
        (quote!(notify = log), "on_retry = |event|"),
        (quote!(key = id), "idempotency_key = order.id"),
        (quote!(circuit_breaker), "breaker`"),
        (quote!(sync), "blocking`"),
        (quote!(Forever), "max = unlimited"),
    ] {
        assert_refused(theirs, &format!("did you mean `{ours}"));
    }
}

#[test]
fn a_missing_comma_is_told_from_a_missing_equals_sign() {
    assert_refused(quote!(breaker all_errors), "expected a comma between options");
    assert_refused(quote!(breaker "shared"), "`breaker` is written like this");
}

#[track_caller]
fn assert_refused(options: TokenStream, message: &str) {
    let error = Options::parse(options).1.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}
