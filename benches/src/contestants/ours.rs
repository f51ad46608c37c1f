use retry_runtime::{Breaker, Budget, retry};

use super::{Caller, Contestant, shared};
use crate::body::{Answer, Body};

pub struct Ours;

// A function's own budget and breaker would carry over from one experiment to the next.
impl Contestant for Ours {
    const NAME: &str = "#[retry]";

    fn retry_only<B: Body>(body: B) -> impl Caller {
        #[retry(base = B::BASE, budget = false, idempotent)]
        async fn call<B: Body>(body: B) -> Answer {
            body.call().await
        }
        move || call(body)
    }

    fn defaults<B: Body>(body: B) -> impl Caller {
        #[retry(base = B::BASE, budget = budget, idempotent)]
        async fn call<B: Body>(body: B, budget: &Budget) -> Answer {
            body.call().await
        }
        let budget = shared(Budget::new());
        move || call(body, budget)
    }

    fn timed<B: Body>(body: B) -> impl Caller {
        #[retry(base = B::BASE, attempt_timeout = B::ATTEMPT_TIMEOUT, timeout = B::TIMEOUT, budget = false, idempotent)]
        async fn call<B: Body>(body: B) -> Answer {
            body.call().await
        }
        move || call(body)
    }

    fn guarded<B: Body>(body: B) -> impl Caller {
        #[retry(
            base = B::BASE, attempt_timeout = B::ATTEMPT_TIMEOUT, timeout = B::TIMEOUT,
            budget = guards.0, breaker = guards.1, idempotent,
        )]
        async fn call<B: Body>(body: B, guards: &(Budget, Breaker)) -> Answer {
            body.call().await
        }
        let guards = shared((Budget::new(), Breaker::new()));
        move || call(body, guards)
    }
}
