//! Expansions are silent under the strictest lints, on every edition, through a renamed runtime.

#![deny(warnings, clippy::pedantic, clippy::nursery)]

pub mod forbidding;

use std::io;

/// `#[async_trait]` writes `allow`s of its own, so it cannot stand under `forbid`.
#[async_trait::async_trait]
pub trait Store {
    async fn put(&mut self, items: Vec<u8>) -> io::Result<usize>;
}

#[async_trait::async_trait]
impl Store for u32 {
    #[runtime::retry(crate = runtime, max = *self, idempotent)]
    async fn put(&mut self, mut items: Vec<u8>) -> io::Result<usize> {
        items.push(0);
        *self += 1;
        Ok(items.len())
    }
}
