//! The `grpc-timeout` header, which carries a deadline over HTTP as well as gRPC.

use std::time::Duration;

pub(super) const NAME: &str = "grpc-timeout";

const MOST_DIGITS: u32 = 8;

/// Finest first.
const UNITS: [(char, Duration); 6] = [
    ('n', Duration::from_nanos(1)),
    ('u', Duration::from_micros(1)),
    ('m', Duration::from_millis(1)),
    ('S', Duration::from_secs(1)),
    ('M', Duration::from_secs(60)),
    ('H', Duration::from_secs(60 * 60)),
];

/// Uses the finest unit that fits. Rounds up, so that a server never gives up before its caller.
#[cfg(any(feature = "reqwest", feature = "tonic"))]
pub(super) fn encode(timeout: Duration) -> http::HeaderValue {
    let largest = 10_u128.pow(MOST_DIGITS) - 1;
    let (count, unit) = UNITS
        .iter()
        .map(|&(unit, length)| (timeout.as_nanos().div_ceil(length.as_nanos()), unit))
        .find(|&(count, _)| count <= largest)
        .unwrap_or((largest, 'H'));
    format!("{count}{unit}").try_into().expect("digits and a letter are a header value")
}

/// The shortest timeout in `headers` that is well formed.
#[cfg(any(feature = "tonic", feature = "tower"))]
pub(super) fn read(headers: &http::HeaderMap) -> Option<Duration> {
    use super::headers::{values, whole_number};

    let decode = |text: &str| {
        let (digits, length) =
            UNITS.iter().find_map(|&(unit, length)| Some((text.strip_suffix(unit)?, length)))?;
        let count = whole_number(digits).filter(|_| digits.len() <= MOST_DIGITS as usize)?;
        length.checked_mul(count.try_into().ok()?)
    };
    values(headers, NAME).filter_map(decode).min()
}
