//! Random idempotency keys.

use std::fmt;

use uuid::Uuid;
use uuid::fmt::Hyphenated;

use crate::context::note_key_generated;

/// A random UUID by which a server recognises the repeats of one request.
///
/// `generate_key = key` makes one for each call:
///
/// ```
/// use retry_runtime::retry;
/// # use std::io;
/// # async fn send(_: u64, key: &str) -> io::Result<()> { assert_eq!(key.len(), 36); Ok(()) }
///
/// #[retry(generate_key = key)]
/// async fn charge(cents: u64) -> io::Result<()> {
///     send(cents, key.as_str()).await
/// }
/// # #[tokio::main(flavor = "current_thread")] async fn main() { charge(1).await.unwrap() }
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IdempotencyKey([u8; Hyphenated::LENGTH]);

impl IdempotencyKey {
    /// Makes a new key.
    ///
    /// An attempt during which this is called is never repeated or hedged, nor is any attempt
    /// around it: the repeat would send a new key, and the server would apply the request twice.
    pub fn generate() -> Self {
        note_key_generated();
        let mut text = [0; Hyphenated::LENGTH];
        Uuid::new_v4().hyphenated().encode_lower(&mut text);
        Self(text)
    }

    /// The key as 36 characters of text.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("a UUID is ASCII")
    }
}

impl AsRef<str> for IdempotencyKey {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for IdempotencyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for IdempotencyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IdempotencyKey").field(&self.as_str()).finish()
    }
}
