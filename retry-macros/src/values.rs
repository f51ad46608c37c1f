// What the options' values may be. The runtime compiles this same file to check configuration
// (see `value_rules!`), so it uses nothing but `std` and `humantime`.

use std::time::Duration;

/// The jitters, as the variants of `Jitter` spell them.
pub const JITTERS: [&str; 4] = ["Full", "Equal", "Decorrelated", "None"];

/// The options that may not be zero, and what zero would do.
const NOT_ZERO: [(&str, &str); 5] = [
    ("timeout", "no attempt would ever start"),
    ("attempt_timeout", "every attempt would be cut as it starts"),
    ("hedge", "every call would send all its attempts at once"),
    ("reset_after", "every attempt would reset the count, so `max` would never be reached"),
    ("retry_for", "nothing would be retried"),
];

/// Pairs of options of which the first may not be above the second, and what would follow.
const NOT_ABOVE: [(&str, &str, &str); 9] = [
    ("base", "cap", "every wait would be cut to `cap`, and none would grow"),
    ("attempt_timeout", "timeout", "one hung attempt would use up the whole call"),
    ("min_attempt", "timeout", "no attempt would ever start"),
    ("min_attempt", "attempt_timeout", "every attempt would be cut before it could finish"),
    ("hedge", "timeout", "the call would end before any hedge started"),
    ("hedge", "attempt_timeout", "every attempt would be cut before its hedge started"),
    ("reset_after", "timeout", "no attempt could run long enough to reset the backoff"),
    ("reset_after", "attempt_timeout", "no attempt could run long enough to reset the backoff"),
    ("retry_for", "timeout", "`timeout` would drop the attempt that `retry_for` lets finish"),
];

pub fn parse_duration(option: &str, text: &str) -> Result<Duration, String> {
    let text = text.trim();
    let invalid = |why: &str| format!("`{option} = {text:?}` is not a duration: {why}");
    if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
        return Err(invalid("`M` could be minutes or months; write `m` for minutes"));
    }
    // humantime panics on a sum of exactly 2^64 seconds, which text this short cannot reach.
    if text.len() > 64
        || text.split(|c: char| c.is_alphabetic()).any(|number| number.trim().len() > 11)
    {
        return Err(invalid("it is too long; write it in a larger unit, as in \"30d\""));
    }
    let spelled = text.to_lowercase().replace("milliseconds", "ms").replace("millisecond", "ms");
    let duration = humantime::parse_duration(&spelled).map_err(|error| match error {
        _ if text.starts_with('-') => invalid("it is negative; remove the `-`"),
        _ if text.parse::<f64>().is_ok_and(f64::is_finite) => format!(
            "`{option}` has no unit, and a guess could be wrong a thousandfold: \
             write \"{text}ms\" or \"{text}s\""
        ),
        humantime::DurationError::NumberOverflow => {
            invalid("it is too large, or finer than a nanosecond")
        }
        _ => invalid(
            "write numbers with the units ns, us, ms, s, m, h or d, as in \"250ms\", \"1.5s\" or \
             \"1m 30s\"",
        ),
    })?;
    match NOT_ZERO.iter().find(|(name, _)| *name == option) {
        Some((_, effect)) if duration.is_zero() => Err(format!(
            "`{option}` is zero, so {effect}: give it a real duration, or leave it out to have none"
        )),
        _ => Ok(duration),
    }
}

/// The number of retries, or `None` for `unlimited`.
pub fn parse_max(text: &str) -> Result<Option<u32>, String> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("unlimited") {
        return Ok(None);
    }
    text.parse().map(Some).map_err(|_| {
        let fault = if text.starts_with('-') {
            "is negative, which some libraries take to mean for ever"
        } else {
            "is not a whole number from 0 to 4294967295"
        };
        format!(
            "`max = {}` {fault}: write the number of retries, such as `max = 3`, or \
             `max = unlimited`",
            text.escape_debug()
        )
    })
}

pub fn parse_factor(text: &str) -> Result<f64, String> {
    let fault = match text.trim().parse::<f64>() {
        Ok(factor) if factor < 1.0 => "would shorten the waits while the failures go on",
        Ok(factor) if factor.is_finite() => return Ok(factor),
        _ => "is not a number",
    };
    Err(format!(
        "`factor = {}` {fault}: write 1 for a constant wait, or more, such as 1.5, for a growing one",
        text.escape_debug()
    ))
}

/// The jitter's place in [`JITTERS`].
pub fn parse_jitter(text: &str) -> Result<usize, String> {
    JITTERS.iter().position(|name| name.eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        format!(
            "`jitter = {text:?}` is unknown: write \"full\" (the default, which spreads clients \
             best), \"equal\", \"decorrelated\" or \"none\""
        )
    })
}

/// An option that contradicts another, and the message. `max` is `None` for `unlimited`.
pub fn find_contradiction(
    max: Option<u32>,
    durations: &[(&'static str, Duration)],
) -> Option<(&'static str, String)> {
    let value = |option| durations.iter().find(|(name, _)| *name == option).map(|(_, d)| *d);
    let hedge_fault = match max {
        Some(0) => Some("a hedge counts against `max`, so with `max = 0` none could start"),
        None => Some("with `max = unlimited`, hedges would pile up on a server that hangs"),
        Some(_) => None,
    };
    if let (Some(fault), Some(_)) = (hedge_fault, value("hedge")) {
        return Some(("hedge", format!("{fault}: write `max = 2`, or remove `hedge`")));
    }
    NOT_ABOVE.iter().find_map(|&(lower, upper, effect)| {
        let (low, high) = value(lower).zip(value(upper)).filter(|(low, high)| low > high)?;
        let message = format!(
            "`{lower}` ({low:?}) is above `{upper}` ({high:?}), so {effect}: lower `{lower}`, or \
             raise `{upper}`"
        );
        Some((lower, message))
    })
}

/// What to write here for an option of another retry library.
pub fn translate_option(name: &str) -> Option<&'static str> {
    Some(match name {
        "attempts" | "max_attempts" | "tries" | "max_tries" | "stop_after_attempt" => {
            "write `max`, which counts the retries after the first attempt: 5 attempts is `max = 4`"
        }
        "retries" | "max_retries" | "times" | "max_times" | "retry_count" | "count" => {
            "write `max`, the number of retries after the first attempt"
        }
        "delay" | "min_delay" | "base_delay" | "initial_delay" | "initial_interval"
        | "interval" | "backoff" | "wait" | "sleep" => {
            "write `base`, the ceiling of the first wait"
        }
        "max_delay" | "max_interval" | "max_backoff" | "max_wait" => {
            "write `cap`, the highest ceiling of a wait"
        }
        "multiplier" | "exponent" | "backoff_factor" => "write `factor`, by which the waits grow",
        "max_elapsed_time" | "max_elapsed" | "total_delay" | "max_duration" => {
            "write `retry_for`, which lets the last attempt finish, or `timeout`, which cuts it"
        }
        "per_try_timeout" | "try_timeout" | "request_timeout" => {
            "write `attempt_timeout`, the limit on each attempt"
        }
        _ => return None,
    })
}
