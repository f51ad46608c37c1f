//! Reads the list of options, and checks each one alone.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Lit, Result, Token, UnOp};

use super::names::{OPTIONS, unknown};
use super::{Guard, GuardKind, Options, Safety, Value};
use crate::tokens::{as_group, as_name, is_variable, ungroup_expr};
use crate::values::{self, JITTERS};

/// One option as it was written: `name`, `name = value` or `name(list)`.
struct Entry {
    name: &'static str,
    example: &'static str,
    tokens: TokenStream,
    argument: Argument,
}

enum Argument {
    None,
    Value(Box<Expr>),
    List(TokenStream),
}

impl Options {
    /// The options that could be read, and the first mistake. Reading goes on after a mistake
    /// because `generate_key` and `all_errors` change what the body means.
    pub fn parse(tokens: TokenStream) -> (Self, Result<()>) {
        let mut options = Self::default();
        let mut seen = Vec::new();
        let read_all = |input: ParseStream<'_>| {
            let mut outcome = Ok(());
            while !input.is_empty() {
                let added = read_entry(input).and_then(|entry| options.add(entry, &mut seen));
                outcome = outcome.and(added).and(skip_comma(input));
            }
            outcome
        };
        let outcome = read_all.parse2(tokens);
        (options, outcome)
    }

    fn add(&mut self, entry: Entry, seen: &mut Vec<&'static str>) -> Result<()> {
        let name = entry.name;
        if seen.contains(&name) {
            return Err(entry.error(format!(
                "`{name}` is set twice, and one setting would be ignored: remove one"
            )));
        }
        seen.push(name);
        match name {
            "idempotent" | "idempotency_key" | "generate_key" => self.add_safety(&entry)?,
            "all_errors" | "retry_nested" | "blocking" | "breaker"
                if entry.flag() == Some(false) =>
            {
                return Ok(());
            }
            "all_errors" | "retry_nested" | "blocking" => {
                entry.flag().ok_or_else(|| entry.misshapen())?;
            }
            "budget" | "breaker" => {
                let kind = if name == "budget" { GuardKind::Budget } else { GuardKind::Breaker };
                self.guards.push(match entry.flag() {
                    Some(on) => Guard::switched(kind, on),
                    None => Guard::from_expr(kind, entry.expr()?),
                });
            }
            "policy" => self.policy = Some(entry.expr()?.clone()),
            "deadline_from" => self.deadline_from = Some(entry.deadline()?),
            "when" => self.when = Some(entry.function()?),
            "until" => self.until = Some(entry.function()?),
            "on_retry" => self.on_retry = Some(entry.function()?),
            "causes" => self.causes = entry.list(Parse::parse)?,
            "keep" => self.keep = entry.list(Ident::parse_any)?,
            "name" => self.name = Some(entry.expr()?.clone()),
            "crate" => {
                let path = match ungroup_expr(entry.expr()?) {
                    Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => text.parse(),
                    other => syn::parse2(other.to_token_stream()),
                };
                self.runtime = Some(path.map_err(|_| entry.misshapen())?);
            }
            // The delay comes from `policy`.
            "hedge" if matches!(entry.argument, Argument::None) => {}
            _ => self.settings.push((name, entry.setting()?)),
        }
        self.written.push((name, entry.tokens));
        Ok(())
    }

    fn add_safety(&mut self, entry: &Entry) -> Result<()> {
        let safety = match (entry.name, entry.flag()) {
            ("idempotent", Some(true)) => Safety::Idempotent { explained: false },
            ("idempotent", Some(false)) => {
                return Err(entry.error(
                    "a body that is not idempotent can apply its write twice: send a key, and \
                     write `idempotency_key = order.id` or `generate_key = key`",
                ));
            }
            ("idempotent", None) => match ungroup_expr(entry.expr()?) {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(why), .. })
                    if !why.value().trim().is_empty() =>
                {
                    Safety::Idempotent { explained: true }
                }
                _ => {
                    return Err(entry.error(
                        "tell the next reader why repeating is harmless: \
                         `idempotent = \"the search only reads\"`",
                    ));
                }
            },
            ("idempotency_key", _) => Safety::Key(entry.expr()?.clone()),
            _ => {
                let name = as_name(entry.expr()?).filter(|name| *name != "self");
                Safety::GeneratedKey(name.ok_or_else(|| entry.misshapen())?.clone())
            }
        };
        let earlier =
            ["idempotent", "idempotency_key", "generate_key"].into_iter().find(|n| self.has(n));
        if earlier.is_none() || matches!(safety, Safety::GeneratedKey(_)) {
            self.safety = Some(safety);
        }
        earlier.map_or(Ok(()), |earlier| {
            Err(entry.error(format!(
                "`{earlier}` and `{}` make different claims about why a repeat is safe, and only \
                 one can be checked: keep the one that is true",
                entry.name
            )))
        })
    }
}

fn read_entry(input: ParseStream<'_>) -> Result<Entry> {
    let ident = input.call(Ident::parse_any).map_err(|error| {
        Error::new(error.span(), "expected the name of an option, as in `max = 3, idempotent`")
    })?;
    let (name, example) =
        *OPTIONS.iter().find(|(name, _)| ident == name).ok_or_else(|| unknown(&ident))?;
    let mut entry = Entry { name, example, tokens: quote!(#ident), argument: Argument::None };
    if input.peek(Token![=]) {
        input.parse::<Token![=]>()?.to_tokens(&mut entry.tokens);
        let value: Expr = input.parse().map_err(|_| entry.misshapen())?;
        value.to_tokens(&mut entry.tokens);
        entry.argument = Argument::Value(Box::new(value));
    } else if input.peek(syn::token::Paren) {
        let token: TokenTree = input.parse()?;
        token.to_tokens(&mut entry.tokens);
        let list = as_group(&token, Delimiter::Parenthesis).ok_or_else(|| entry.misshapen())?;
        entry.argument = Argument::List(list.stream());
    } else if !input.is_empty() && !input.peek(Token![,]) && !input.peek(Ident::peek_any) {
        return Err(entry.misshapen());
    }
    Ok(entry)
}

/// Moves past the next comma. It is a mistake if anything comes before it.
fn skip_comma(input: ParseStream<'_>) -> Result<()> {
    let mut outcome = Ok(());
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        let stray = input.parse::<TokenTree>()?.span();
        outcome = outcome.and(Err(Error::new(
            stray,
            "expected a comma between options; a duration goes in quotes, as in \"1m 30s\"",
        )));
    }
    outcome
}

impl Entry {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new_spanned(&self.tokens, message)
    }

    fn misshapen(&self) -> Error {
        self.error(format!("`{}` is written like this: `{}`", self.name, self.example))
    }

    fn expr(&self) -> Result<&Expr> {
        let Argument::Value(value) = &self.argument else { return Err(self.misshapen()) };
        Ok(value)
    }

    /// `name`, `name = true` or `name = false`.
    fn flag(&self) -> Option<bool> {
        match &self.argument {
            Argument::None => Some(true),
            Argument::Value(value) => match ungroup_expr(value) {
                Expr::Lit(syn::ExprLit { lit: Lit::Bool(flag), .. }) => Some(flag.value),
                _ => None,
            },
            Argument::List(_) => None,
        }
    }

    fn list<T>(&self, item: fn(ParseStream<'_>) -> Result<T>) -> Result<Vec<T>> {
        let Argument::List(tokens) = &self.argument else { return Err(self.misshapen()) };
        let read =
            |input: ParseStream<'_>| Punctuated::<T, Token![,]>::parse_terminated_with(input, item);
        let items = read.parse2(tokens.clone()).ok().filter(|items| !items.is_empty());
        items.map(Vec::from_iter).ok_or_else(|| self.misshapen())
    }

    fn function(&self) -> Result<Expr> {
        let value = self.expr()?;
        if literal_text(value).is_some() { Err(self.misshapen()) } else { Ok(value.clone()) }
    }

    fn deadline(&self) -> Result<Expr> {
        let value = self.expr()?;
        let Some(text) = literal_text(value) else { return Ok(value.clone()) };
        let repair = match values::parse_duration("timeout", &text) {
            Ok(_) => format!("for a limit of this call's own, write `timeout = {text:?}`"),
            Err(_) => format!("name a parameter, without quotes: `{}`", self.example),
        };
        Err(self.error(format!(
            "`deadline_from` reads the caller's deadline, which no literal holds: {repair}"
        )))
    }

    fn setting(&self) -> Result<Value> {
        let value = self.expr()?;
        let keyword = as_name(value).map(Ident::to_string).filter(|word| match self.name {
            "max" => word == "unlimited" || word == "Unlimited",
            "jitter" => {
                values::parse_jitter(word).is_ok()
                    && (is_variable(word) || JITTERS.contains(&&**word))
            }
            _ => false,
        });
        let Some(text) = keyword.or_else(|| literal_text(value)) else {
            return Ok(Value::Expr(Box::new(value.clone())));
        };
        match self.name {
            "max" => values::parse_max(&text).map(Value::Max),
            "factor" => values::parse_factor(&text).map(Value::Factor),
            "jitter" => values::parse_jitter(&text).map(|index| Value::Jitter(JITTERS[index])),
            name => values::parse_duration(name, &text).map(Value::Duration),
        }
        .map_err(|message| Error::new_spanned(value, message))
    }
}

/// A literal as text, so that `"4"` is `4`, `4u32` is `4`, and `250ms` is `"250ms"`.
fn literal_text(expr: &Expr) -> Option<String> {
    let number = |digits: &str, suffix: &str| {
        let is_type = suffix.ends_with("size") || suffix.ends_with(|c: char| c.is_ascii_digit());
        format!("{digits}{}", if is_type { "" } else { suffix })
    };
    match ungroup_expr(expr) {
        Expr::Lit(literal) => Some(match &literal.lit {
            Lit::Str(text) => text.value(),
            Lit::Int(int) => number(int.base10_digits(), int.suffix()),
            Lit::Float(float) => number(float.base10_digits(), float.suffix()),
            other => other.to_token_stream().to_string(),
        }),
        Expr::Unary(negated) if matches!(negated.op, UnOp::Neg(_)) => {
            Some(format!("-{}", literal_text(&negated.expr)?))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests;
