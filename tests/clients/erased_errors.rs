//! Real errors inside anyhow, eyre and boxes.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use redis::RedisError;
use retry_runtime::Class::{self, Permanent, RetryAfter, Transient};
use retry_runtime::reqwest::HttpError;
use retry_runtime::{Failure, retry};
use sqlx::Connection;
use tonic::Status;

use crate::support::*;

#[derive(Debug, thiserror::Error)]
#[error("could not load the order")]
struct Wrapper<E>(#[source] E);

/// The class that `causes(..)` finds when the body fails with `$error`.
macro_rules! class_in {
    ($erased:ty, $error:expr) => {{
        #[retry(
            max = 0,
            causes(HttpError, reqwest::Error, Status, sqlx::Error, RedisError, io::Error),
            all_errors,
            idempotent
        )]
        async fn fail(error: &mut Option<$erased>) -> Result<(), Failure<$erased>> {
            Err(error.take().unwrap())
        }
        let failure = fail(&mut Some(<$erased>::from($error))).await.unwrap_err();
        retry_runtime::Classify::classify(&failure)
    }};
}

async fn survives<E: Error + Send + Sync + 'static>(class: Class, error: impl AsyncFn() -> E) {
    type Boxed = Box<dyn Error + Send + Sync>;
    let found = [
        class_in!(anyhow::Error, error().await),
        class_in!(anyhow::Error, anyhow::Error::new(error().await).context("a").context("b")),
        class_in!(anyhow::Error, Wrapper(Arc::new(error().await))),
        class_in!(eyre::Report, error().await),
        class_in!(eyre::Report, eyre::Report::new(Wrapper(error().await)).wrap_err("a")),
        class_in!(Boxed, error().await),
        class_in!(Boxed, Wrapper(Box::new(error().await))),
        class_in!(Boxed, anyhow::Error::new(error().await).context("a")),
    ];
    assert_eq!(found, [class; 8], "{:?}", error().await);
}

#[tokio::test]
async fn http_classes_survive() {
    let hinted = RetryAfter(Duration::from_secs(2));
    for (status, header, class) in [
        (503, "a: b", Transient),
        (404, "a: b", Permanent),
        (429, "retry-after: 2", hinted),
        (503, "x-should-retry: false", Class::Exhausted),
    ] {
        let url = serve_text(head(status, &[header])).await;
        survives(class, async || get(&url).await.unwrap_err()).await;
    }
    for (url, class) in [(serve_text("").await, Transient), (serve_untrusted().await, Permanent)] {
        survives(class, async || client().get(&url).send().await.unwrap_err()).await;
    }
}

#[tokio::test]
async fn grpc_sql_and_redis_classes_survive() {
    let (_port, closed) = closed_port();
    survives(Transient, async || grpc_client(closed).check(grpc_request()).await.unwrap_err())
        .await;
    let url = format!("postgres://ada@{closed}/orders");
    survives(Transient, async || sqlx::PgConnection::connect(&url).await.unwrap_err()).await;
    let redis = redis::Client::open(format!("redis://{closed}")).unwrap();
    survives(Transient, async || redis.get_connection().err().unwrap()).await;

    let pool = sqlx::SqlitePool::connect("sqlite::memory:").await.unwrap();
    survives(Permanent, async || sqlx::query("nonsense").execute(&pool).await.unwrap_err()).await;
}

#[tokio::test]
async fn a_type_that_is_hidden_counts_as_permanent() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Transparent(io::Error);

    let reset = || io::Error::from(io::ErrorKind::ConnectionReset);
    assert_eq!(class_in!(anyhow::Error, reset()), Transient);
    assert_eq!(class_in!(anyhow::Error, Transparent(reset())), Permanent);
    assert_eq!(class_in!(anyhow::Error, anyhow::anyhow!("{}", reset())), Permanent);
    assert_eq!(class_in!(Box<dyn Error + Send + Sync>, anyhow::Error::new(reset())), Permanent);
}

#[tokio::test]
async fn an_interruption_keeps_its_class_in_every_librarys_error() {
    for (why, class) in interruptions().await {
        survives(class, async || why.clone()).await;
        survives(class, async || HttpError::from(why.clone())).await;
        survives(class, async || Status::from(why.clone())).await;
        survives(class, async || sqlx::Error::from(why.clone())).await;
        survives(class, async || RedisError::from(why.clone())).await;
    }
}
