//! What each library does when the dependency fails. It runs on the real clock, which seatbelt needs.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, interval};

use crate::body::{Answer, Body, Fault, Limited};
use crate::contestants::{Caller, Contestant, each_library};
use crate::stopwatch::runtime;

/// When a dependency was called.
#[derive(Clone, Copy)]
struct Log(&'static Mutex<Vec<Instant>>);

impl Log {
    fn new() -> Self {
        Self(Box::leak(Box::default()))
    }

    /// Notes a call, and gives its number from 1.
    fn note(self) -> usize {
        let mut calls = self.0.lock().unwrap();
        calls.push(Instant::now());
        calls.len()
    }

    fn calls(self) -> usize {
        self.0.lock().unwrap().len()
    }

    async fn fail(self) -> Answer {
        self.note();
        Err(Fault::Reset)
    }
}

/// Short waits, and limits that are out of the way.
fn brisk(caller: impl Caller) -> impl Body {
    Limited::<_, 1, 30_000, 60_000>(move || caller.call())
}

/// Panics unless every contestant really retries and times out, before any is timed.
pub fn prove_contestants() {
    let runtime = runtime(1);
    each_library!(C => runtime.block_on(prove::<C>()); Ours, Backon, TokioRetry2, Tower, Seatbelt, ByHand);
    println!("Every contestant retries, cuts a hung attempt, and ends at its deadline.");
}

async fn prove<C: Contestant>() {
    let recovers = || {
        let log = Log::new();
        brisk(move || async move { if log.note() < 3 { Err(Fault::Reset) } else { Ok(3) } })
    };
    let answers = [
        C::retry_only(recovers()).call().await,
        C::timed(recovers()).call().await,
        C::guarded(recovers()).call().await,
    ];
    assert!(answers.iter().all(|answer| matches!(answer, Ok(3))), "{} does not retry", C::NAME);

    let hangs_once = || {
        let log = Log::new();
        move || async move { if log.note() == 1 { std::future::pending().await } else { Ok(2) } }
    };
    let cut = || Limited::<_, 1, 20, 60_000>(hangs_once());
    let answers = [C::timed(cut()).call().await, C::guarded(cut()).call().await];
    assert!(answers.iter().all(Result::is_ok), "{} does not cut an attempt", C::NAME);

    let late = || Limited::<_, 1, 5000, 20>(hangs_once());
    let answers = [C::timed(late()).call().await, C::guarded(late()).call().await];
    assert!(answers.iter().all(Result::is_err), "{} has no deadline", C::NAME);
}

/// One row for a library at a level of protection.
macro_rules! row {
    ($C:ident :: $level:ident, $label:literal) => {
        tokio::spawn(async {
            let leaf = Log::new();
            let bottom = $C::$level(brisk(move || leaf.fail()));
            $C::$level(brisk($C::$level(brisk(bottom)))).call().await.unwrap_err();

            let dead = Log::new();
            let load = load($C::$level(brisk(move || dead.fail())), dead).await;

            // Each attempt takes 100 ms, so the deadline comes during the third.
            let (late, deadline) = (Log::new(), Instant::now() + Duration::from_millis(250));
            let slow = move || async move {
                late.note();
                tokio::time::sleep(Duration::from_millis(100)).await;
                Err(Fault::Reset)
            };
            let error = $C::$level(Limited::<_, 10, 200, 250>(slow)).call().await.unwrap_err();
            let after = late.0.lock().unwrap().iter().filter(|start| **start > deadline).count();
            format!(
                "| {} | {} | {} | {load:.3}× | {after} | {error} |",
                $C::NAME,
                $label,
                leaf.calls()
            )
        })
    };
}

/// The attempts for each call, at 1,000 calls a second for 20 s.
async fn load(caller: impl Caller, log: Log) -> f64 {
    const CALLS: usize = 20_000;
    let (mut ticks, mut calls) = (interval(Duration::from_millis(1)), tokio::task::JoinSet::new());
    for _ in 0..CALLS {
        ticks.tick().await;
        calls.spawn(caller.call());
    }
    calls.join_all().await;
    log.calls() as f64 / CALLS as f64
}

pub fn report() {
    println!(
        "\n| Library | Protections | Leaf calls through three layers | Load on a dead dependency | Attempts after the deadline | The caller's error |"
    );
    println!("|---|---|--:|--:|--:|---|");
    runtime(1).block_on(async {
        let defaults = each_library!(C => row!(C::defaults, "defaults"));
        let guarded = each_library!(C => row!(C::guarded, "all"));
        for row in defaults.into_iter().chain(guarded) {
            println!("{}", row.await.unwrap());
        }
    });
}
