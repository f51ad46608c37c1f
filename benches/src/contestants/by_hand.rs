//! The floor: a plain loop with one reading of the clock and one timer, and no budget or breaker.

use tokio::time::{Instant, sleep, timeout_at};

use super::{Caller, Contestant, RETRIES};
use crate::body::{Body, Fault};

pub struct ByHand;

impl Contestant for ByHand {
    const NAME: &str = "by hand";

    fn retry_only<B: Body>(body: B) -> impl Caller {
        move || async move {
            let mut retries = 0;
            loop {
                match body.call().await {
                    Err(fault) if fault.is_transient() && retries < RETRIES => {}
                    answer => return answer,
                }
                sleep(B::BASE * (1 << retries)).await;
                retries += 1;
            }
        }
    }

    fn timed<B: Body>(body: B) -> impl Caller {
        move || async move {
            let (mut now, mut retries) = (Instant::now(), 0);
            let deadline = now + B::TIMEOUT;
            loop {
                let answer = timeout_at(deadline.min(now + B::ATTEMPT_TIMEOUT), body.call()).await;
                let wait = B::BASE * (1 << retries);
                match answer.unwrap_or(Err(Fault::TimedOut)) {
                    Err(fault)
                        if fault.is_transient()
                            && retries < RETRIES
                            && Instant::now() + wait < deadline => {}
                    answer => return answer,
                }
                sleep(wait).await;
                (now, retries) = (Instant::now(), retries + 1);
            }
        }
    }

    fn guarded<B: Body>(body: B) -> impl Caller {
        Self::timed(body)
    }
}
