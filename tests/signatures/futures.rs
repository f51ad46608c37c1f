//! Functions that are not `async`, and return a future.

use std::fmt::Display;
use std::io;
use std::pin::Pin;

use retry_runtime::retry;

use crate::{flaky, sent};

/// A body gives this only by coercion, so only if the attribute has found the future's output.
type Shown = io::Result<Box<dyn Display + Send>>;

#[tokio::test(start_paused = true)]
async fn the_output_is_found_in_each_spelling() {
    type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
    trait Tagged {
        type Tag;
    }
    impl<F> Tagged for F {
        type Tag = u8;
    }

    #[retry(idempotent)]
    fn spelt_out() -> Pin<Box<dyn Future<Output = Shown> + Send>> {
        let offset = 10;
        Box::pin(async move {
            flaky().await?;
            Ok(Box::new(offset))
        })
    }

    #[retry(idempotent)]
    fn aliased() -> BoxFuture<'static, Shown> {
        Box::pin(async {
            flaky().await?;
            Ok(Box::new(20))
        })
    }

    #[retry(idempotent)]
    fn tagged() -> impl Tagged<Tag = u8> + Future<Output = Shown> {
        let offset = 30;
        async move {
            flaky().await?;
            Ok(Box::new(offset))
        }
    }
    let shown = [sent(spelt_out()).await, sent(aliased()).await, sent(tagged()).await];
    assert_eq!(shown.map(|value| value.to_string()), ["10", "20", "30"]);
}

#[tokio::test(start_paused = true)]
async fn an_alias_may_take_the_value_and_the_error_apart() {
    type BoxFuture<T, E> = Pin<Box<dyn Future<Output = Result<T, E>> + Send>>;

    #[retry(idempotent)]
    fn apart() -> BoxFuture<u32, io::Error> {
        Box::pin(async { flaky().await })
    }
    assert_eq!(sent(apart()).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_wrapper_other_than_a_box_is_retried_with_its_block() {
    async fn checked(value: impl Future<Output = u32>) -> io::Result<u32> {
        Ok(value.await + flaky().await?)
    }

    #[retry(idempotent)]
    fn wrapped() -> impl Future<Output = io::Result<u32>> {
        checked(async { 10 })
    }
    assert_eq!(sent(wrapped()).await, 13);
}
