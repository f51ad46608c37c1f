//! Reads how long an HTTP server wants its client to wait.

use std::time::{Duration, SystemTime};

use http::HeaderMap;

use crate::integrations::headers::{lines, values};

/// Each header with its units in a second, the most precise first.
const DELAYS: [(&str, f64); 3] =
    [("retry-after-ms", 1000.0), ("x-ms-retry-after-ms", 1000.0), ("retry-after", 1.0)];

/// The first hint that is well formed; of a repeated header, the longest.
pub(super) fn hint(headers: &HeaderMap) -> Option<Duration> {
    let delay = |&(name, per_second): &(&str, f64)| {
        let seconds = values(headers, name).filter_map(decimal).reduce(f64::max)? / per_second;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    DELAYS.iter().find_map(delay).or_else(|| time_until_date(headers))
}

/// Digits and a point. `str::parse` would also take signs, exponents, `inf` and `nan`.
fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}

fn time_until_date(headers: &HeaderMap) -> Option<Duration> {
    let then = lines(headers, "retry-after").filter_map(date).max()?;
    // The server's own clock, where it shows it, keeps a skewed one here out of the sum.
    let now = lines(headers, "date").find_map(date).unwrap_or_else(SystemTime::now);
    then.duration_since(now).ok()
}

/// httpdate wants the exact spacing and letter case of the standard.
fn date(text: &str) -> Option<SystemTime> {
    let words = text.split_ascii_whitespace().map(|word| match &*word.to_ascii_lowercase() {
        "gmt" | "utc" | "+0000" => "GMT".to_owned(),
        day if day.len() == 1 => format!("0{day}"),
        word => word.split_inclusive('-').map(capitalised).collect(),
    });
    httpdate::parse_http_date(&words.collect::<Vec<_>>().join(" ")).ok()
}

fn capitalised(word: &str) -> String {
    let (first, rest) = word.split_at_checked(1).unwrap_or_default();
    first.to_ascii_uppercase() + rest
}
