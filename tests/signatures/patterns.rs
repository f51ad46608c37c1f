//! Each name in a parameter's pattern, or in a `let` before the `async` block, is an argument.

use std::io;
use std::pin::Pin;
use std::sync::Arc;

use async_trait::async_trait;
use retry_runtime::retry;

use crate::{flaky, sent};

/// Consumes its argument, so that the second attempt needs another.
async fn length(text: String) -> io::Result<usize> {
    flaky().await.map(|_| text.len())
}

#[tokio::test(start_paused = true)]
async fn slices_and_alternatives() {
    #[retry(idempotent)]
    async fn sum(
        [a, _]: [String; 2],
        (Ok(b) | Err(b)): Result<String, String>,
    ) -> io::Result<usize> {
        length(a + &{ b }).await
    }
    assert_eq!(sent(sum(["a".into(), "-".into()], Err("bc".into()))).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_copy_out_of_a_reference_starts_afresh() {
    #[retry(idempotent)]
    async fn next(&(mut n): &u32) -> io::Result<u32> {
        n += 1;
        flaky().await.map(|_| n)
    }
    assert_eq!(sent(next(&1)).await, 2);
}

#[tokio::test(start_paused = true)]
async fn a_unit_struct_is_no_variable() {
    struct Proof;
    #[retry(idempotent)]
    async fn with(Proof: Proof) -> io::Result<u32> {
        let _passed_on = Some(Proof);
        flaky().await
    }
    assert_eq!(sent(with(Proof)).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_rest_pattern_does_not_shift_the_types() {
    #[retry(idempotent)]
    async fn last((.., text): (&u8, &u8, &u8, String)) -> io::Result<usize> {
        length(text).await
    }
    assert_eq!(sent(last((&0, &0, &0, "abc".into()))).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_pin_of_anything_but_a_unique_borrow_is_cloned() {
    #[retry(idempotent)]
    async fn read(text: Pin<Arc<str>>) -> io::Result<usize> {
        length(Pin::into_inner(text).to_string()).await
    }
    assert_eq!(sent(read(Pin::new("abc".into()))).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_parameter_that_is_configured_out_is_not_copied() {
    #[retry(idempotent)]
    async fn only(#[cfg(false)] absent: String, text: String) -> io::Result<usize> {
        #[cfg(false)]
        drop(absent);
        length(text).await
    }
    assert_eq!(sent(only("abc".into())).await, 3);
}

#[tokio::test(start_paused = true)]
async fn lets_before_the_block_are_cloned_or_lent_by_their_types() {
    #[retry(idempotent)]
    fn note(logs: &mut (Vec<u8>, Vec<u8>)) -> impl Future<Output = io::Result<usize>> {
        let text: String = "abc".into();
        let log = &mut logs.0;
        async move {
            log.push(1);
            length(text).await
        }
    }
    let mut logs = (Vec::new(), Vec::new());
    assert_eq!(sent(note(&mut logs)).await, 3);
    assert_eq!(logs.0, [1; 3]);
}

#[tokio::test(start_paused = true)]
async fn a_tuple_under_async_trait_keeps_its_types() {
    #[async_trait]
    trait Logger: Sync {
        #[retry(idempotent)]
        async fn note(&self, (log, text): (&mut Vec<u8>, String)) -> io::Result<usize> {
            log.push(1);
            length(text).await
        }
    }
    impl Logger for () {}
    let mut log = Vec::new();
    assert_eq!(sent(().note((&mut log, "abc".into()))).await, 3);
    assert_eq!(log, [1; 3]);
}
