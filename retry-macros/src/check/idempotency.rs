//! A body is repeated only if that is harmless, or if every attempt sends the same key.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::{Error, Expr, Result};

use super::Subject;
use crate::body::Replacer;
use crate::options::Safety;
use crate::tokens::{is_variable, spelling, variable_and_fields};

pub fn check(subject: &Subject<'_>) -> Result<()> {
    match &subject.options.safety {
        None => Err(Error::new(
            Span::call_site(),
            "a retry can repeat a write that already happened, so say why that is safe:\n\
             - `idempotent`, if running the body twice is harmless\n\
             - `idempotency_key = order.id`, if the body sends that key and the server deduplicates on it\n\
             - `generate_key = key`, to get one such key for each call",
        )),
        Some(Safety::Idempotent { explained: true }) => Ok(()),
        Some(Safety::Idempotent { explained: false }) => no_http_write(subject),
        Some(Safety::Key(key)) => given_key(subject, key),
        Some(Safety::GeneratedKey(name)) if subject.binding(name).is_some() => Err(Error::new(
            name.span(),
            format!(
                "the generated key would hide the parameter `{name}`: to send the caller's key, \
                 write `idempotency_key = {name}`; otherwise choose another name"
            ),
        )),
        Some(Safety::GeneratedKey(name)) => sent_unchanged(subject, name, name, &[]),
    }
}

fn no_http_write(subject: &Subject<'_>) -> Result<()> {
    let Some((method, span)) = subject.facts.http_write else { return Ok(()) };
    Err(Error::new(
        span,
        format!(
            "this body is declared `idempotent` but sends a {method}, which a retry may apply \
             twice: send a key, with `idempotency_key = order.id` or `generate_key = key`; or, if \
             repeating it is harmless, say why: `idempotent = \"the search only reads\"`"
        ),
    ))
}

fn given_key(subject: &Subject<'_>, key: &Expr) -> Result<()> {
    let mut fields = Vec::new();
    let root = variable_and_fields(key, &mut fields);
    let Some(root) = root.filter(|root| is_variable(&root.to_string()) && !subject.lacks(root))
    else {
        let (kind, known) = match subject.bindings {
            Some(_) => ("parameter", format!(" ({})", subject.parameters())),
            None => ("variable", String::new()),
        };
        let message = format!(
            "an idempotency key must be a {kind} or a field of one{known}, because anything else \
             could differ between attempts or repeat between calls: pass the key in, or write \
             `generate_key = key`"
        );
        return Err(Error::new_spanned(key, message));
    };
    if let Some(binding) = subject.binding(root).filter(|binding| binding.can_change()) {
        let message = format!(
            "the body can change `{}`, and a retry with a different key is a second write: remove \
             the `mut`, or take the key as a parameter of its own",
            binding.name()
        );
        return Err(Error::new_spanned(key, message));
    }
    sent_unchanged(subject, key, root, &fields)
}

fn sent_unchanged(
    subject: &Subject<'_>,
    key: &impl ToTokens,
    root: &Ident,
    fields: &[String],
) -> Result<()> {
    let (key_text, root_text) = (spelling(key), spelling(root));
    for replacement in subject.facts.replacements(root) {
        let (fault, repair) = match &replacement.by {
            Replacer::Let => (
                format!("this `let` replaces `{root_text}`"),
                "remove it, or give the new value another name",
            ),
            Replacer::LetMut if fields.is_empty() => {
                (format!("this `let mut` lets the body change `{root_text}`"), "remove the `mut`")
            }
            Replacer::Assignment(assigned) if fields.starts_with(assigned) => {
                (format!("this replaces `{key_text}`"), "send the key that the caller passed")
            }
            _ => continue,
        };
        let message = format!(
            "{fault}, so each attempt could send a different key and be applied again: {repair}"
        );
        return Err(Error::new(replacement.span, message));
    }
    // Using the whole of something uses its fields, and the reverse.
    let covers_key = |used: &[String]| used.iter().zip(fields).all(|(used, field)| used == field);
    if subject.facts.uses(root).any(|mention| covers_key(&mention.fields)) {
        return Ok(());
    }
    let message = format!(
        "the body never uses `{key_text}`, so the server cannot recognise a repeat and would apply \
         it again: send it with the request, for example in an `Idempotency-Key` header"
    );
    Err(Error::new_spanned(key, message))
}
