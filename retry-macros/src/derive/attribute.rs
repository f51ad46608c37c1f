//! `#[classify(..)]`, on a type or a variant.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, LitStr, Member, Path, Result, Token, parenthesized};

#[derive(Default)]
pub struct Attributes {
    pub rule: Option<Rule>,
    pub runtime: Option<Path>,
}

#[derive(Clone)]
pub enum Rule {
    Transient,
    Permanent,
    RetryAfter(Option<Member>),
    Transparent,
}

impl Attributes {
    /// What could be read, and the first mistake.
    pub fn parse(attrs: &[Attribute]) -> (Self, Result<()>) {
        let mut read = Self::default();
        let mut ours = attrs.iter().filter(|attr| attr.path().is_ident("classify"));
        let outcome = ours.try_for_each(|attr| attr.parse_nested_meta(|meta| read.add(&meta)));
        (read, outcome)
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let word = meta.path.get_ident().map(|word| word.to_string().to_lowercase());
        let rule = match word.as_deref() {
            Some("crate") => {
                let value = meta.value()?;
                self.runtime = Some(if value.peek(LitStr) {
                    value.parse::<LitStr>()?.parse()?
                } else {
                    value.parse()?
                });
                return Ok(());
            }
            Some("transient") => Rule::Transient,
            Some("permanent") => Rule::Permanent,
            Some("transparent") => Rule::Transparent,
            Some("retry_after" | "retryafter") => Rule::RetryAfter(named_field(meta)?),
            _ => {
                return Err(meta.error(
                    "unknown class: write `transient` (retried), `permanent` (not retried), \
                     `retry_after` (retried after the field's hint) or `transparent` (ask the inner error)",
                ));
            }
        };
        match self.rule.replace(rule) {
            Some(_) => {
                Err(meta
                    .error("an error has one class, and one of these would be ignored: keep one"))
            }
            None => Ok(()),
        }
    }
}

/// The `wait` of `retry_after = wait`, `retry_after = "wait"` or `retry_after(wait)`.
fn named_field(meta: &ParseNestedMeta<'_>) -> Result<Option<Member>> {
    let in_parentheses;
    let input = if meta.input.peek(Token![=]) {
        meta.value()?
    } else if meta.input.peek(syn::token::Paren) {
        parenthesized!(in_parentheses in meta.input);
        &in_parentheses
    } else {
        return Ok(None);
    };
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }.map(Some)
}
