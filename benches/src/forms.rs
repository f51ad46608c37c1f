//! The cost of our other forms, which the peers do not all have.

use std::hint::black_box;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures_util::TryFutureExt;
use retry_runtime::tower::DeadlineLayer;
use retry_runtime::{Breaker, Budget, Deadline, Failure, Policy, current_attempt, retry, retrying};
use tower::layer::util::Identity;
use tower::{Layer, Service};

use crate::body::{Answer, Body, Fault, PENDING, READY};
use crate::contestants::Caller;
use crate::stopwatch::{median, medians, round, runtime};

/// Defines a function with these options around a body.
macro_rules! form {
    ($name:ident($($option:tt)*), |$body:ident| $code:expr) => {
        #[retry(idempotent, $($option)*)]
        async fn $name<B: Body>($body: B) -> Answer {
            $code
        }
    };
}

form!(defaults(), |body| body.call().await);
form!(guarded(timeout = "10s", attempt_timeout = "2s", breaker), |body| body.call().await);
form!(hedged(timeout = "10s", attempt_timeout = "2s", breaker, hedge = "500ms"), |body| {
    body.call().await
});
form!(fails_once(base = "0s", budget = false), |body| {
    if current_attempt() == Some(1) { Err(Fault::Reset) } else { body.call().await }
});
form!(gives_up(timeout = "10s", max = 0), |body| body.call().await.and(Err(Fault::Reset)));
form!(refused(timeout = "10s", base = "0s"), |body| body.call().await.and(Err(Fault::Reset)));
form!(open(breaker, base = "0s"), |body| body.call().await.and(Err(Fault::Reset)));

#[retry(generate_key = key)]
async fn keyed<B: Body>(body: B) -> Answer {
    black_box(key);
    body.call().await
}

static BUDGET: Budget = Budget::new();
static BREAKER: Breaker = Breaker::new();

#[retry(
    policy = policy, deadline_from = deadline, budget = BUDGET, breaker = BREAKER,
    hedge, all_errors, idempotent,
)]
async fn everything<B: Body>(
    body: B,
    deadline: Deadline,
    policy: &Policy,
) -> Result<u64, Failure<Fault>> {
    body.call().await
}

/// [`everything`] without the attribute.
async fn plain<B: Body>(body: B, _deadline: Deadline, _policy: &Policy) -> Answer {
    body.call().await
}

#[retry(blocking, idempotent)]
fn blocking() -> Answer {
    black_box(Ok(1))
}

struct Handler<B>(B);

impl<B: Body> Service<http::Request<()>> for Handler<B> {
    type Response = http::Response<String>;
    type Error = Fault;
    // Boxed, as axum's and tonic's are.
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Fault>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Fault>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: http::Request<()>) -> Self::Future {
        Box::pin(self.0.call().map_ok(|_| http::Response::default()))
    }
}

fn served<B: Body, L, R>(layer: L, body: B) -> impl Future<Output = Answer>
where
    L: Layer<Handler<B>, Service: Service<http::Request<()>, Response = R, Error = Fault>>,
{
    layer.layer(Handler(body)).call(http::Request::new(())).map_ok(|_| 1)
}

/// Its body, behind one more layer with the defaults.
#[derive(Clone, Copy)]
struct Nested<B>(B);

impl<B: Body> Body for Nested<B> {
    fn call(self) -> impl Future<Output = Answer> + Send + 'static {
        defaults(self.0)
    }
}

fn forms<B: Body>(body: B) -> Vec<(&'static str, f64)> {
    let runtime = runtime(1);
    macro_rules! time {
        ($($label:literal: $call:expr,)*) => {{
            let rounds = [$(round(&runtime, || move || $call)),*];
            [$($label),*].into_iter().zip(medians(&rounds)).collect()
        }};
    }
    let three_deep = |body| Nested(Nested(Nested(body)));
    let nine_deep = Nested(Nested(Nested(Nested(Nested(Nested(three_deep(body)))))));
    time! {
        "The body alone": body.call(),
        "Defaults, which include a budget": defaults(body),
        "`retrying!` with the defaults": retrying!(idempotent, async move { body.call().await }),
        "`blocking` with the defaults, then the body": async move { blocking().and(body.call().await) },
        "`generate_key`": keyed(body),
        "Timeouts, budget and breaker": guarded(body),
        "The same with `hedge`": hedged(body),
        "An HTTP handler alone": served(Identity::new(), body),
        "The same behind `DeadlineLayer`": served(DeadlineLayer::new(B::TIMEOUT), body),
        "Defaults, nested ten deep": defaults(nine_deep),
        "One failure, a zero wait, then success": fails_once(body),
        "A failure with `max = 0` and a timeout": async move { gives_up(body).await.or(Ok(0)) },
        "A failure whose retry the budget refuses": async move { refused(body).await.or(Ok(0)) },
        "Refused by an open breaker": async move { open(body).await.or(Ok(0)) },
    }
}

/// Nanoseconds for each of this many calls, all in flight at once.
fn concurrent(calls: u32, caller: impl Caller) -> f64 {
    let runtime = runtime(1);
    let once = |_| {
        let start = Instant::now();
        let tasks: Vec<_> = (0..calls).map(|_| runtime.spawn(caller.call())).collect();
        runtime.block_on(async {
            for task in tasks {
                task.await.unwrap().unwrap();
            }
        });
        start.elapsed().as_nanos() as f64 / f64::from(calls)
    };
    median((0..11).map(once).collect())
}

/// Pending until every other task has had its turn.
#[derive(Clone, Copy)]
struct Overlaps;

impl Body for Overlaps {
    async fn call(self) -> Answer {
        tokio::task::yield_now().await;
        Ok(1)
    }
}

pub fn report() {
    println!("\nNanoseconds for a call\n\n| Form | Ready | Pending |\n|---|--:|--:|");
    for ((label, ready), (_, pending)) in forms(READY).into_iter().zip(forms(PENDING)) {
        println!("| {label} | {ready:.0} | {pending:.0} |");
    }
    println!(
        "\nNanoseconds for a spawned call\n\n| Calls at once | The body alone | Timeouts, budget and breaker |"
    );
    println!("|--:|--:|--:|");
    for calls in [10_000, 100_000] {
        let (alone, guarded) =
            (concurrent(calls, || Overlaps.call()), concurrent(calls, || guarded(Overlaps)));
        println!("| {calls} | {alone:.0} | {guarded:.0} |");
    }
    let (deadline, policy) = (Deadline::after(Duration::ZERO), &Policy::new());
    let least = size_of_val(&defaults(PENDING)) - size_of_val(&PENDING.call());
    let most = size_of_val(&everything(PENDING, deadline, policy))
        - size_of_val(&plain(PENDING, deadline, policy));
    println!(
        "\nThe defaults add {least} bytes to the future. A `policy`, a deadline, a shared budget and breaker, `hedge` and `all_errors` add {most}."
    );
}
