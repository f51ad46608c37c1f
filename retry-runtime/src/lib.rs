//! One attribute turns an async function into a retry loop that respects its caller's deadline,
//! does not multiply through layers, and does not compile unless repeating is safe.
//!
//! ```
//! use retry_runtime::{Deadline, retry};
//! use std::{io, time::Duration};
//! # async fn connect_and_read() -> io::Result<String> { Ok("hello".into()) }
//!
//! #[retry(max = 4, jitter = "full", deadline_from = deadline, idempotent)]
//! async fn fetch(deadline: Deadline) -> io::Result<String> {
//!     connect_and_read().await
//! }
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> io::Result<()> {
//! let greeting = fetch(Deadline::after(Duration::from_secs(3))).await?;
//! # assert_eq!(greeting, "hello");
//! # Ok(()) }
//! ```
//!
//! [`macro@retry`] lists the options, and [`retrying!`] applies them to a block. [`Classify`] says
//! which errors are retried. [`Deadline`], [`Budget`] and [`Breaker`] say when to stop.
//!
//! # Features
//!
//! | Feature | What it gives |
//! |---|---|
//! | `tracing` (default) | Events for retries, hedges, giving up and breakers |
//! | `metrics` | Counters and gauges through the `metrics` crate |
//! | `serde` | [`Policy`] from configuration |
//! | `test-util` | `test_util::TestScope`, for your own tests |
//! | `reqwest` | Classes, `HttpError`, and headers for deadlines and keys |
//! | `tonic` | Classes for `Status`, and headers for deadlines |
//! | `tower` | `DeadlineLayer`, for axum and tonic servers |
//! | `sqlx`, `sqlx-mysql`, `redis` | Classes for their errors |

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs)]

mod call;
mod causes;
mod class;
mod context;
mod deadline;
mod decision;
mod failure;
mod guards;
mod integrations;
mod interrupted;
mod key;
mod overrides;
mod policy;
mod report;
mod site;
mod stop;
mod text;
mod time;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod requirements;
#[cfg(feature = "test-util")]
pub mod test_util;

pub use call::RetryEvent;
pub use class::{Class, Classify};
pub use context::{current_attempt, optional};
pub use deadline::{Deadline, HasDeadline};
pub use failure::Failure;
pub use guards::{Breaker, BreakerState, Budget};
#[cfg(feature = "reqwest")]
pub use integrations::reqwest;
#[cfg(feature = "tonic")]
pub use integrations::tonic;
#[cfg(feature = "tower")]
pub use integrations::tower;
pub use interrupted::Interrupted;
pub use key::IdempotencyKey;
pub use policy::{Jitter, Policy};
pub use stop::StopReason;

#[doc = include_str!("docs/classify.md")]
pub use retry_macros::Classify;
#[doc = include_str!("docs/retry.md")]
pub use retry_macros::retry;
#[doc = include_str!("docs/retrying.md")]
pub use retry_macros::retrying;
