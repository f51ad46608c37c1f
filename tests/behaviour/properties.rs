//! Invariants over random policies and failure scripts.

use std::time::Duration;

use rand::prelude::*;
use retry_runtime::test_util::TestScope;
use retry_runtime::{Class, Deadline, Jitter, Policy, retry};

use crate::script::*;

#[retry(policy = policy, deadline_from = deadline, breaker, idempotent)]
async fn sequential(script: &Script, policy: Policy, deadline: Option<Deadline>) -> Answer {
    script.call().await
}

#[retry(policy = policy, deadline_from = deadline, breaker, hedge, idempotent)]
async fn hedged(script: &Script, policy: Policy, deadline: Option<Deadline>) -> Answer {
    script.call().await
}

fn duration(random: &mut StdRng) -> Duration {
    match random.random_range(0..10) {
        0 => Duration::ZERO,
        1 => Duration::MAX,
        2..=4 => Duration::from_micros(random.random_range(0..20_000)),
        _ => Duration::from_micros(random.random_range(0..3_000_000)),
    }
}

fn policy(random: &mut StdRng) -> Policy {
    let jitters = [Jitter::Full, Jitter::Equal, Jitter::Decorrelated, Jitter::None];
    let mut policy = Policy::new().jitter(*jitters.choose(random).unwrap());
    policy = policy.factor(*[0.0, 1.0, 1.5, 2.0, 1e300, f64::NAN].choose(random).unwrap());
    let setters = [
        Policy::base,
        Policy::cap,
        Policy::attempt_timeout,
        Policy::min_attempt,
        Policy::max_retry_after,
        Policy::hedge,
        Policy::retry_for,
    ];
    for set in setters {
        if random.random_bool(0.4) {
            policy = set(policy, duration(random));
        }
    }
    policy
}

fn step(random: &mut StdRng) -> Step {
    let step = match random.random_range(0..20) {
        0 => OK,
        1 => REFUSE,
        2 => fail(Class::Exhausted),
        3 => fail(Class::DeadlineExceeded),
        4..=6 => return HANG,
        7..=8 => hint(duration(random)),
        _ => BLIP,
    };
    if random.random() { step } else { step.after(random.random_range(0..800)) }
}

#[tokio::test(start_paused = true)]
async fn calls_keep_their_deadline_and_their_attempt_limit() {
    let (mut retried, mut cut) = (0, 0);
    for seed in 0..6000 {
        let random = &mut StdRng::seed_from_u64(seed);
        let (max, limit) =
            (random.random_range(0..12), Duration::from_micros(random.random_range(0..6_000_000)));
        let mut policy = policy(random).max(max);
        let script = Script::new((0..12).map(|_| step(random)).collect::<Vec<_>>());
        let (mut given, mut inherited) = (None, Deadline::after(Duration::MAX));
        match seed % 3 {
            0 => policy = policy.timeout(limit),
            1 => given = Some(Deadline::after(limit)),
            _ => inherited = Deadline::after(limit),
        }
        let call = async {
            if seed % 2 == 0 {
                sequential(&script, policy, given).await
            } else {
                hedged(&script, policy, given).await
            }
        };
        let answer = TestScope::new().seed(seed).run(inherited.scope(call)).await;

        let case = format!(
            "seed {seed}: {policy:?} within {limit:?} gave {answer:?}, {:?}",
            script.starts()
        );
        assert!(script.starts().iter().all(|&start| ms(start) < limit), "{case}");
        assert!(ms(script.now()) <= limit + ms(1), "{case}");
        assert!(script.calls() <= max as usize + 1, "{case}");
        retried += usize::from(script.calls() > 1);
        cut += usize::from(ms(script.now()) >= limit);
    }
    assert!(retried > 2000 && cut > 1000, "{retried} calls retried, and {cut} were cut");
}
