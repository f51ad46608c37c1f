use std::fmt::{Debug, Display};
use std::io;
use std::pin::Pin;

use retry_runtime::{Classify, Failure, retry};

use crate::{flaky, sent};

#[tokio::test(start_paused = true)]
async fn lifetimes_const_generics_and_where_clauses() {
    #[retry(idempotent)]
    async fn nth<'a, T, E, const N: usize>(items: &'a [T; N], _other: &str) -> Result<&'a T, E>
    where
        T: Sync,
        E: Classify + From<io::Error>,
    {
        Ok(&items[flaky().await? as usize % N])
    }
    assert_eq!(*sent(nth::<_, io::Error, 2>(&['a', 'b'], "")).await, 'b');
}

#[tokio::test(start_paused = true)]
async fn impl_trait_in_and_out() {
    #[retry(idempotent)]
    async fn label(
        name: impl Into<String> + Clone,
    ) -> Result<(impl Iterator<Item = impl Debug>, Option<impl Fn(u32) -> String>), io::Error> {
        let name = name.into();
        Ok((0..flaky().await?, Some(move |n| format!("{name}{n}"))))
    }
    let (numbers, format) = sent(label("n")).await;
    assert_eq!(format.unwrap()(numbers.count() as u32), "n3");

    #[retry(all_errors, idempotent)]
    async fn collected() -> Result<impl Display, Failure<io::Error>> {
        flaky().await
    }
    assert_eq!(sent(collected()).await.to_string(), "3");
}

#[tokio::test(start_paused = true)]
async fn a_result_is_known_under_any_alias() {
    type Answer = io::Result<u32>;
    #[retry(idempotent)]
    async fn aliased() -> Answer {
        flaky().await
    }
    assert_eq!(sent(aliased()).await, 3);
}

#[tokio::test(start_paused = true)]
async fn an_error_needs_no_display_and_no_debug() {
    #[derive(Classify)]
    #[classify(transient)]
    struct Mute;
    #[retry(idempotent)]
    async fn quiet() -> Result<u32, Mute> {
        flaky().await.map_err(|_| Mute)
    }
    assert_eq!(quiet().await.ok(), Some(3));
}

#[tokio::test(start_paused = true)]
async fn a_function_that_returns_a_future_runs_its_prelude_once() {
    type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

    #[retry(idempotent)]
    fn opaque(runs: &mut u32, name: &str) -> impl Future<Output = io::Result<String>> + use<> {
        *runs += 1;
        let mut name = name.to_owned();
        async move {
            name.push('!');
            flaky().await.map(|_| name)
        }
    }
    #[retry(idempotent)]
    fn boxed(name: String) -> BoxFuture<'static, io::Result<String>> {
        std::boxed::Box::pin(async move { Ok(name + &flaky().await?.to_string()) })
    }
    #[retry(idempotent)]
    fn forwarded() -> impl Future<Output = io::Result<u32>> {
        flaky()
    }
    trait Boxed: Future + Sized + Send + 'static {
        fn boxed(self) -> BoxFuture<'static, Self::Output> {
            Box::pin(self)
        }
    }
    impl<F: Future + Send + 'static> Boxed for F {}
    #[retry(idempotent)]
    fn boxed_by_method() -> BoxFuture<'static, io::Result<u32>> {
        async move { Ok(flaky().await? + 1) }.boxed()
    }
    assert_eq!(sent(boxed_by_method()).await, 4);
    let mut runs = 0;
    assert_eq!(sent(opaque(&mut runs, "a")).await, "a!");
    assert_eq!(runs, 1);
    assert_eq!(sent(boxed("b".into())).await, "b3");
    assert_eq!(sent(forwarded()).await, 3);
}
