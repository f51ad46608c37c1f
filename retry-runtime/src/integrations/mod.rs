//! Classes and headers for other libraries, one module for each, and what those modules share.

mod io;
#[cfg(feature = "redis")]
mod redis;
#[cfg(feature = "reqwest")]
pub mod reqwest;
#[cfg(feature = "sqlx")]
mod sqlx;
#[cfg(feature = "tonic")]
pub mod tonic;
#[cfg(feature = "tower")]
pub mod tower;

#[cfg(any(feature = "reqwest", feature = "tonic", feature = "tower"))]
mod grpc_timeout;
#[cfg(any(feature = "reqwest", feature = "tonic", feature = "tower"))]
mod headers;
#[cfg(any(feature = "redis", feature = "reqwest", feature = "tonic"))]
mod transport;
