//! What a retried function does, through the public API and on tokio's paused clock.

mod all_errors;
mod backoff;
mod blocks;
mod breaker;
mod budget;
mod classes;
mod deadlines;
mod hedging;
mod hints;
mod keys;
mod loops;
mod nesting;
mod properties;
mod quoting;
mod script;
mod sockets;
mod test_scope;
mod threads;
