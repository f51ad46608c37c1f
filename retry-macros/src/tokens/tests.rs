use proc_macro2::{Ident, Span, TokenStream};

use super::{borrows, infer_impl_trait, mentions, rename_self};

fn tokens(code: &str) -> TokenStream {
    code.parse().unwrap()
}

fn this() -> Ident {
    Ident::new("this", Span::call_site())
}

fn assert_rewrites(rewrite: impl Fn(TokenStream) -> TokenStream, cases: &[(&str, &str)]) {
    let compact = |tokens: TokenStream| tokens.to_string().replace(' ', "");
    for (before, after) in cases {
        assert_eq!(compact(rewrite(tokens(before))), compact(tokens(after)));
    }
}

#[test]
fn only_the_value_self_is_renamed() {
    assert_rewrites(
        |code| rename_self(code, &this()),
        &[
            ("self::f(self, self.a)", "self::f(this, this.a)"),
            ("info!(a, self = 1)", "info!(a, self = 1)"),
            ("f(a, b, self == b); self = c", "f(a, b, this == b); this = c"),
            ("use a::{self}; self", "use a::{self}; this"),
            ("fn f(self) { self } self", "fn f(self) { self } this"),
            ("let f: fn(u8) = self.f;", "let f: fn(u8) = this.f;"),
        ],
    );
}

#[test]
fn each_impl_trait_is_left_to_inference() {
    assert_rewrites(
        infer_impl_trait,
        &[
            ("Result<impl Iterator<Item = Vec<u8>> + Send, E>", "Result<_, E>"),
            ("Result<Vec<impl Fn(u8) -> Map<K, V>>, E>", "Result<Vec<_>, E>"),
            ("Result<([impl Debug; 2], impl Debug), E>", "Result<([_; 2], _), E>"),
        ],
    );
}

#[test]
fn a_type_borrows_unless_it_does_so_for_ever() {
    for ty in ["Result<&str, E>", "Result<(u8, &'a str), E>", "Result<Cow<'_, str>, E>"] {
        assert!(borrows(tokens(ty)), "{ty}");
    }
    for ty in ["Result<&'static str, E>", "Result<(u8, Cow<'static, str>), E>"] {
        assert!(!borrows(tokens(ty)), "{ty}");
    }
}

#[test]
fn a_member_is_no_mention() {
    let is_mentioned = |code| mentions(tokens(code), &this());
    assert_eq!(
        ["f([this])", "0..this", "a.this", "that"].map(is_mentioned),
        [true, true, false, false]
    );
}
