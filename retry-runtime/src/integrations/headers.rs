//! The headers that clients and servers agree on, and how their values are read.

use http::HeaderMap;

/// An HTTP server's word on whether to retry: `true` or `false`.
#[cfg(any(feature = "reqwest", feature = "tower"))]
pub(super) const SHOULD_RETRY: &str = "x-should-retry";

/// The milliseconds that a gRPC server wants a client to wait.
#[cfg(any(feature = "tonic", feature = "tower"))]
pub(super) const PUSHBACK: &str = "grpc-retry-pushback-ms";

/// The pushback that means "do not retry".
#[cfg(any(feature = "tonic", feature = "tower"))]
pub(super) const NO_RETRY: http::HeaderValue = http::HeaderValue::from_static("-1");

/// The value of each line of a header, without surrounding space. One that is not text is empty.
pub(super) fn lines<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a str> {
    headers.get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default().trim())
}

/// The values of a header that may be repeated, which a proxy may have joined with commas.
pub(super) fn values<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a str> {
    lines(headers, name).flat_map(|line| line.split(',')).map(str::trim)
}

/// Digits alone, saturating. `str::parse` would also take a sign.
#[cfg(any(feature = "tonic", feature = "tower"))]
pub(super) fn whole_number(text: &str) -> Option<u64> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u64::MAX))
}
