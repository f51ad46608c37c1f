use std::io;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use retry_runtime::{Failure, current_attempt, retry};
use tracing::{Id, Span, instrument};

use crate::{flaky, sent};

#[derive(Debug)]
struct NotClone;

impl NotClone {
    #[instrument]
    #[retry(idempotent)]
    async fn span_has_field_self(self: Arc<Self>) -> io::Result<bool> {
        drop(self);
        flaky().await.map(|_| Span::current().has_field("self"))
    }
}

#[derive(Debug, Default)]
struct Spans(Vec<Option<Id>>, Vec<Span>);

impl Spans {
    async fn note(&mut self, _: &NotClone) -> io::Result<u32> {
        // Holding the span keeps its id from being used again.
        self.1.push(Span::current());
        self.0.push(Span::current().id());
        flaky().await
    }

    #[instrument(skip(self), err)]
    #[retry(idempotent)]
    async fn instrument_above(mut self, borrowed: NotClone) -> io::Result<usize> {
        self.note(&borrowed).await.map(|_| self.distinct())
    }

    #[retry(idempotent)]
    #[instrument(skip(self), err)]
    async fn instrument_below(mut self, borrowed: NotClone) -> io::Result<usize> {
        self.note(&borrowed).await.map(|_| self.distinct())
    }

    fn distinct(&self) -> usize {
        self.0.iter().flatten().collect::<std::collections::HashSet<_>>().len()
    }
}

#[async_trait]
trait Traced {
    async fn above(&mut self, name: String) -> io::Result<(usize, String)>;
    async fn below(&mut self, name: String) -> io::Result<(usize, String)>;
}

#[async_trait]
impl Traced for Spans {
    #[instrument(skip(self))]
    #[retry(max = self.0.len() + 2, idempotency_key = name)]
    async fn above(&mut self, name: String) -> io::Result<(usize, String)> {
        self.note(&NotClone).await.map(|_| (self.distinct(), name))
    }

    #[retry(max = self.0.len() + 2, idempotency_key = name)]
    #[instrument(skip(self))]
    async fn below(&mut self, name: String) -> io::Result<(usize, String)> {
        self.note(&NotClone).await.map(|_| (self.distinct(), name))
    }
}

#[tokio::test(start_paused = true)]
async fn instrument_above_gives_a_span_per_attempt_and_below_one_per_call() {
    tracing::subscriber::set_global_default(tracing_subscriber::registry()).unwrap();
    assert_eq!(sent(Spans::default().instrument_above(NotClone)).await, 3);
    assert_eq!(sent(Spans::default().instrument_below(NotClone)).await, 1);
    assert_eq!(sent(Spans::default().above("a".into())).await, (3, "a".into()));
    assert_eq!(sent(Spans::default().below("b".into())).await, (1, "b".into()));
    assert!(sent(Arc::new(NotClone).span_has_field_self()).await);
}

#[tokio::test(start_paused = true)]
async fn async_trait_and_instrument_together_leave_the_arguments_as_they_were() {
    #[async_trait]
    trait Counter: Sync {
        #[instrument(skip(self))]
        #[retry(idempotent)]
        async fn plain(&self, borrowed: NotClone, mut count: u32) -> io::Result<u32> {
            count += 1;
            Spans::default().note(&borrowed).await?;
            Ok(count)
        }

        #[instrument(skip(self), err, ret)]
        #[retry(idempotent)]
        async fn logged(&self, borrowed: NotClone, mut count: u32) -> io::Result<u32> {
            count += 1;
            Spans::default().note(&borrowed).await?;
            Ok(count)
        }
    }
    impl Counter for () {}
    assert_eq!(sent(().plain(NotClone, 0)).await, 1);
    assert_eq!(sent(().logged(NotClone, 0)).await, 1);
}

#[tokio::test(start_paused = true)]
async fn all_errors_goes_with_instrument_in_either_order() {
    #[retry(all_errors, idempotent)]
    #[instrument(err)]
    async fn below() -> Result<u32, Failure<io::Error>> {
        Ok(flaky().await? + 10)
    }

    #[instrument(err, ret)]
    #[retry(all_errors, idempotent)]
    async fn above() -> Result<u32, Failure<io::Error>> {
        Ok(flaky().await? + 20)
    }

    #[async_trait]
    trait Store: Sync {
        #[instrument(skip(self))]
        #[retry(all_errors, idempotent)]
        async fn above(&self) -> Result<u32, Failure<io::Error>> {
            Ok(flaky().await? + 30)
        }
    }
    impl Store for () {}
    assert_eq!([sent(below()).await, sent(above()).await, sent(().above()).await], [13, 23, 33]);
}

#[retry(idempotent)]
#[tokio::test(start_paused = true)]
async fn retry_above_tokio_test() -> io::Result<()> {
    assert_eq!(flaky().await?, 3);
    Ok(())
}

#[tokio::test(start_paused = true)]
#[retry(idempotent)]
async fn retry_below_tokio_test() -> io::Result<()> {
    assert_eq!(flaky().await?, 3);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn inner_and_outer_attributes_are_kept() {
    static SEEN: Mutex<Vec<Option<u32>>> = Mutex::new(Vec::new());

    #[deny(unused_variables, non_snake_case)]
    #[retry(idempotent)]
    #[allow(non_snake_case, clippy::mixed_attributes_style)]
    async fn Unusual(unused: u8) -> io::Result<u32> {
        //! An inner doc comment.
        #![allow(unused_variables)]
        SEEN.lock().unwrap().push(current_attempt());
        flaky().await
    }
    sent(Unusual(0)).await;
    assert_eq!(*SEEN.lock().unwrap(), [Some(1), Some(2), Some(3)]);
}

#[tokio::test(start_paused = true)]
async fn a_value_still_coerces_under_instrument() {
    #[instrument(err)]
    #[retry(idempotent)]
    async fn boxed() -> io::Result<Box<dyn std::fmt::Display + Send>> {
        if flaky().await? == 0 {
            return Ok(Box::new("never"));
        }
        Ok(Box::new(7))
    }
    assert_eq!(sent(boxed()).await.to_string(), "7");
}

#[tokio::test(start_paused = true)]
async fn code_that_only_resembles_an_attributes_output_is_left_as_written() {
    #[retry(idempotent)]
    fn like_tokio() -> impl Future<Output = io::Result<u32>> {
        let call = async { Ok(flaky().await? + 10) };
        Box::pin(call)
    }

    #[retry(idempotent)]
    fn like_async_trait() -> impl Future<Output = io::Result<u32>> {
        let offset = 20;
        async move {
            let __ret = { flaky().await? };
            Ok(__ret + offset)
        }
    }
    assert_eq!([sent(like_tokio()).await, sent(like_async_trait()).await], [13, 23]);
}

#[tokio::test(start_paused = true)]
async fn async_trait_and_instrument_together_take_any_number_of_arguments() {
    #[async_trait]
    trait Many: Sync {
        #[instrument(skip_all)]
        #[retry(idempotent)]
        async fn call(
            &self,
            #[cfg(false)] absent: String,
            a: u32,
            b: u32,
            last: NotClone,
        ) -> io::Result<u32> {
            Ok(a + b + Spans::default().note(&last).await?)
        }
    }
    impl Many for () {}
    assert_eq!(sent(().call(10, 20, NotClone)).await, 33);
}

#[tokio::test(start_paused = true)]
async fn a_kept_argument_carries_over_under_async_trait_and_instrument() {
    #[async_trait]
    trait Counter: Sync {
        #[instrument(skip_all)]
        #[retry(keep(count), idempotent)]
        async fn call(&self, mut count: u32) -> io::Result<u32> {
            count += 1;
            flaky().await.map(|_| count)
        }
    }
    impl Counter for () {}
    assert_eq!(sent(().call(10)).await, 13);
}
