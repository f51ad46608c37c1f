//! Tells a network that failed from a connection that can never work.

use std::io;

use crate::causes::{Link, chain};

/// How TLS stacks and connectors word failures that have no public type.
const MISCONFIGURATIONS: [&str; 5] = [
    "certificate",
    "unsupported scheme",
    "scheme is not http",
    "without tls enabled",
    "proxy authorization required",
];

/// Whether a failure to connect lies in a certificate, a scheme or a proxy's password.
pub(super) fn is_misconfigured(error: Link<'_>) -> bool {
    // This is how rustls reports a handshake that it refuses.
    let is_refused_handshake = |link: Link<'_>| {
        link.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::InvalidData)
    };
    // Outer links may quote a URL, which could hold any of the words.
    let root_cause = chain(error).last().unwrap_or(error).to_string().to_ascii_lowercase();
    chain(error).any(is_refused_handshake)
        || MISCONFIGURATIONS.iter().any(|words| root_cause.contains(words))
}

/// Whether an HTTP connection or stream broke beneath `error`.
#[cfg(any(feature = "reqwest", feature = "tonic"))]
pub(super) fn broke_in_transit(error: Link<'_>) -> bool {
    chain(error).any(|link| link.is::<hyper::Error>())
}
