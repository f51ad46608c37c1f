//! The names of the options, and help for a name that is not one.

use proc_macro2::Ident;
use syn::Error;

use crate::values::translate_option;

/// Each option, and how it is written.
pub const OPTIONS: [(&str, &str); 29] = [
    ("idempotent", "idempotent"),
    ("idempotency_key", "idempotency_key = order.id"),
    ("generate_key", "generate_key = key"),
    ("max", "max = 3"),
    ("base", "base = \"100ms\""),
    ("factor", "factor = 2"),
    ("cap", "cap = \"30s\""),
    ("jitter", "jitter = \"full\""),
    ("deadline_from", "deadline_from = ctx"),
    ("timeout", "timeout = \"10s\""),
    ("attempt_timeout", "attempt_timeout = \"2s\""),
    ("min_attempt", "min_attempt = \"50ms\""),
    ("max_retry_after", "max_retry_after = \"2m\""),
    ("when", "when = |e| e.is_timeout()"),
    ("causes", "causes(std::io::Error)"),
    ("all_errors", "all_errors"),
    ("budget", "budget = SHARED_BUDGET"),
    ("breaker", "breaker"),
    ("hedge", "hedge = \"50ms\""),
    ("retry_nested", "retry_nested"),
    ("keep", "keep(buffer)"),
    ("policy", "policy = self.policy"),
    ("on_retry", "on_retry = |event| println!(\"{event}\")"),
    ("reset_after", "reset_after = \"30s\""),
    ("retry_for", "retry_for = \"10s\""),
    ("until", "until = |job| job.done"),
    ("blocking", "blocking"),
    ("name", "name = \"bank.charge\""),
    ("crate", "crate = my_runtime"),
];

pub fn unknown(name: &Ident) -> Error {
    let spelt = name.to_string().to_lowercase();
    let repair = if let Some(translation) = translate_option(&spelt) {
        translation.to_owned()
    } else if let Some(example) = synonym(&spelt).or_else(|| nearest(&spelt)) {
        format!("did you mean `{example}`?")
    } else {
        format!("the options are {}", OPTIONS.map(|(name, _)| name).join(", "))
    };
    Error::new(name.span(), format!("unknown option `{name}`: {repair}"))
}

fn synonym(name: &str) -> Option<&'static str> {
    let ours = match name {
        "deadline" | "ctx" | "context" => "deadline_from",
        "retry_if" | "if" | "on" | "retry_on" | "condition" | "predicate" => "when",
        "notify" | "before_sleep" => "on_retry",
        "key" => "idempotency_key",
        "circuit_breaker" => "breaker",
        "sync" => "blocking",
        "forever" | "unlimited" => return Some("max = unlimited"),
        _ => return None,
    };
    nearest(ours)
}

fn nearest(name: &str) -> Option<&'static str> {
    let distances =
        OPTIONS.map(|(ours, example)| (strsim::damerau_levenshtein(name, ours), example));
    let (distance, example) = distances.into_iter().min_by_key(|(distance, _)| *distance)?;
    (distance <= name.len().div_ceil(3)).then_some(example)
}
