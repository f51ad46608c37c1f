//! Every form of the macros.

#![forbid(warnings, unsafe_code, unused, unreachable_code, rust_2018_idioms)]
#![forbid(unused_qualifications, unused_results, trivial_casts, missing_docs)]

use std::error::Error;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use runtime::{retry, retrying, Breaker, Budget, Classify, Deadline, Failure, Policy};

/// Every form of the derive.
#[derive(Classify)]
#[classify(crate = runtime, permanent)]
pub enum Fault<E> {
    /// By default.
    Refused,
    /// With its own class.
    #[classify(transient)]
    Busy,
    /// With the same class again.
    #[classify(transient)]
    Down(u8),
    /// With a hint.
    #[classify(retry_after)]
    Throttled(Option<Duration>),
    /// Generic.
    #[classify(transparent)]
    Other(E),
}

/// With no variants.
#[derive(Classify)]
#[classify(crate = runtime)]
pub enum Never {}

static SHARED: Budget = Budget::new();

async fn flaky<T: Send>(value: T) -> io::Result<T> {
    tokio::task::yield_now().await;
    flaky_now(value)
}

fn flaky_now<T>(value: T) -> io::Result<T> {
    if runtime::current_attempt() < Some(2) {
        Err(io::ErrorKind::TimedOut.into())
    } else {
        Ok(value)
    }
}

struct Client {
    breaker: Arc<Breaker>,
    retries: u32,
}

impl Client {
    #[retry(crate = runtime, max = self.retries, breaker = self.breaker, budget = SHARED, hedge = "1s", idempotent)]
    async fn shared(&self, name: String) -> io::Result<usize> {
        flaky(str::len(&name)).await
    }

    #[retry(crate = runtime, breaker = self.breaker.clone(), deadline_from = deadline, idempotency_key = id)]
    async fn exclusive(
        &mut self,
        deadline: Deadline,
        id: u32,
        out: &mut usize,
    ) -> io::Result<usize> {
        self.retries = id;
        *out += 1;
        flaky(*out).await
    }

    #[retry(crate = runtime, idempotent)]
    async fn counted(self: Arc<Self>) -> io::Result<usize> {
        flaky(self).await.map(|this| Arc::strong_count(&this))
    }
}

#[derive(Clone)]
struct Upload(String);

impl Upload {
    #[retry(crate = runtime, idempotent)]
    async fn consumed(mut self) -> io::Result<usize> {
        self.0.push('!');
        flaky(self).await.map(|this| this.0.len())
    }
}

#[retry(crate = runtime, all_errors, policy = Policy::new(), breaker, factor = 1.5, generate_key = key)]
async fn collected() -> Result<usize, Failure<io::Error>> {
    flaky(key.as_str().len()).await
}

#[retry(crate = runtime, causes(io::Error), until = |n| *n > 0, on_retry = |_| (), max = unlimited, idempotent)]
async fn erased() -> Result<usize, Box<dyn Error + Send + Sync>> {
    loop {
        if flaky(true).await? {
            return Ok(1);
        }
    }
}

/// Before edition 2024 the guard outlives the body's locals, but not the parameters.
#[retry(crate = runtime, budget = Budget::new().reserve(9), idempotent)]
async fn temporary_in_tail(list: Arc<Mutex<Vec<u8>>>) -> io::Result<usize> {
    flaky(()).await?;
    list.lock().map(|list| list.len()).map_err(|_| io::Error::other("poisoned"))
}

#[retry(crate = runtime, blocking, base = "0s", idempotent)]
fn blocking(mut text: String, other: String) -> io::Result<usize> {
    text.push('!');
    flaky_now(text.len() + other.into_bytes().len())
}

/// Calls every form.
///
/// # Errors
///
/// If one of them was not retried.
pub async fn call_all() -> Result<Vec<usize>, Box<dyn Error + Send + Sync>> {
    let mut client = Client { breaker: Arc::default(), retries: 1 };
    let deadline = Deadline::after(Duration::from_secs(9));
    Ok(vec![
        client.shared("four".to_owned()).await?,
        client.exclusive(deadline, 1, &mut 0).await?,
        Arc::new(client).counted().await?,
        Upload("ab".to_owned()).consumed().await?,
        collected().await?,
        erased().await?,
        temporary_in_tail(Arc::default()).await?,
        blocking(String::new(), String::new())?,
        retrying!(crate = runtime, idempotent, async { flaky(7).await }).await?,
        retrying!(crate = runtime, blocking, base = "0s", idempotent, { flaky_now(8) })?,
    ])
}

#[test]
fn every_form_retries() {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    assert_eq!(runtime.unwrap().block_on(call_all()).unwrap(), [4, 2, 2, 3, 36, 1, 0, 1, 7, 8]);
}
