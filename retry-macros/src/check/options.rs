//! Options that contradict each other, or name something that is not there.

use quote::ToTokens;
use syn::{Error, Result};

use super::Subject;
use crate::options::{Guard, GuardSource, Options, Value};
use crate::tokens::{as_name, is_variable, mentions, spelling};
use crate::values::{find_contradiction, parse_jitter};

const CANNOT_CUT: &str = "blocking code cannot be cut: write `retry_for` \
    to stop retrying after a time, and set a timeout on the operation itself";

/// Pairs of options that do not go together. The error is on the second.
const CONFLICTS: [(&str, &str, &str); 5] = [
    ("blocking", "timeout", CANNOT_CUT),
    ("blocking", "attempt_timeout", CANNOT_CUT),
    (
        "blocking",
        "hedge",
        "one thread runs one attempt at a time: remove `hedge`, or make the code async",
    ),
    ("when", "causes", "both classify the error, and one would be ignored: keep one"),
    (
        "retry_for",
        "hedge",
        "`retry_for` promises never to drop an attempt, and a hedge that wins drops the others: \
         write `timeout`, or remove `hedge`",
    ),
];

pub fn check(subject: &Subject<'_>) -> Result<()> {
    conflicts(subject.options)?;
    numbers(subject.options)?;
    names(subject)?;
    subject.options.guards.iter().try_for_each(|guard| shared_guard(subject, guard))
}

fn conflicts(options: &Options) -> Result<()> {
    for (first, second, why) in CONFLICTS {
        if let Some(tokens) = options.get(second).filter(|_| options.has(first)) {
            return Err(Error::new_spanned(
                tokens,
                format!("`{second}` does not go with `{first}`, because {why}"),
            ));
        }
    }
    match options.get("hedge") {
        Some(tokens) if options.setting("hedge").is_none() && !options.has("policy") => {
            Err(Error::new_spanned(
                tokens,
                "`hedge` needs a delay, or a `policy` that has one: write about the 95th percentile of \
             the latency, as in `hedge = \"50ms\"`",
            ))
        }
        _ => Ok(()),
    }
}

fn numbers(options: &Options) -> Result<()> {
    let max = match options.setting("max") {
        Some(Value::Max(max)) => *max,
        // Unknown until it runs, so not a contradiction.
        _ => Some(1),
    };
    if let Some(tokens) = options.get("until").filter(|_| max == Some(0)) {
        return Err(Error::new_spanned(
            tokens,
            "each poll counts against `max`, so with `max = 0` an unfinished value would return at \
             once: write `max = unlimited` and a deadline",
        ));
    }
    let durations = options.settings.iter().filter_map(|(name, value)| match value {
        Value::Duration(duration) => Some((*name, *duration)),
        _ => None,
    });
    find_contradiction(max, &durations.collect::<Vec<_>>())
        .map_or(Ok(()), |(name, message)| Err(Error::new_spanned(options.get(name), message)))
}

fn names(subject: &Subject<'_>) -> Result<()> {
    let options = subject.options;
    let is_missing =
        |name: &&proc_macro2::Ident| is_variable(&name.to_string()) && subject.lacks(name);
    if let Some(name) = options.deadline_from.as_ref().and_then(as_name).filter(is_missing) {
        let message = format!(
            "`deadline_from` names `{name}`, which is not a parameter ({}): pass the caller's \
             deadline in, or write `timeout = \"10s\"` for a limit of this call's own",
            subject.parameters()
        );
        return Err(Error::new(name.span(), message));
    }
    if let Some(Value::Expr(jitter)) = options.setting("jitter")
        && let Some(name) = as_name(jitter).filter(is_missing)
    {
        parse_jitter(&name.to_string()).map_err(|message| Error::new(name.span(), message))?;
    }
    match options.keep.iter().find(|name| subject.lacks(name)) {
        Some(name) => Err(Error::new(
            name.span(),
            format!(
                "`keep` names `{}`, which is not a parameter ({})",
                spelling(name),
                subject.parameters()
            ),
        )),
        None => Ok(()),
    }
}

fn shared_guard(subject: &Subject<'_>, guard: &Guard) -> Result<()> {
    let Some(expr) = guard.expr() else { return Ok(()) };
    let option = guard.kind.option();
    if let GuardSource::Own(_) = guard.source {
        let mut bindings = subject.bindings.unwrap_or_default().iter();
        if let Some(binding) =
            bindings.find(|binding| mentions(expr.to_token_stream(), &binding.ident))
        {
            let message = format!(
                "an inline {option} is built once for all calls, so it cannot depend on `{}`: build \
                 it with the client, keep it in a field, and write `{option} = self.{option}`",
                binding.name()
            );
            return Err(Error::new_spanned(expr, message));
        }
    }
    match guard.borrowed_variable().and_then(|name| subject.binding(name)) {
        Some(owner) if owner.can_change() => Err(Error::new_spanned(
            expr,
            format!(
                "the call holds its {option} while the body changes `{}`: keep the {option} in an \
                 `Arc` and write `{option} = {}.clone()`, or use a `static`",
                owner.name(),
                spelling(expr),
            ),
        )),
        _ => Ok(()),
    }
}
