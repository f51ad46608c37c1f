use layered::{Execute, Service, Stack};
use seatbelt::breaker::Breaker;
use seatbelt::retry::Retry;
use seatbelt::timeout::Timeout;
use seatbelt::{RecoveryInfo, ResilienceContext};
use tick::Clock;
use tower::retry::budget::{Budget, TpsBudget};

use super::{Caller, Contestant, shared};
use crate::body::{Answer, Body, Fault};

pub struct Seatbelt;

fn recovery(answer: &Answer) -> RecoveryInfo {
    if answer.as_ref().is_err_and(Fault::is_transient) {
        RecoveryInfo::retry()
    } else {
        RecoveryInfo::never()
    }
}

// Macros, because the layers' types cannot be named.
macro_rules! retry {
    ($context:ident, $recovery:expr) => {
        Retry::layer("retry", &$context)
            .clone_input()
            .base_delay(B::BASE)
            .recovery_with(move |answer, _| $recovery(answer))
    };
}

macro_rules! timeout {
    ($context:ident, $limit:expr) => {
        Timeout::layer("timeout", &$context).timeout($limit).timeout_error(|_| Fault::TimedOut)
    };
}

fn context<B>() -> ResilienceContext<B, Answer> {
    ResilienceContext::new(Clock::new_tokio())
}

fn caller<B: Body>(service: impl Service<B, Out = Answer> + 'static, body: B) -> impl Caller {
    let service = shared(service);
    move || service.execute(body)
}

impl Contestant for Seatbelt {
    const NAME: &str = "seatbelt";

    fn retry_only<B: Body>(body: B) -> impl Caller {
        let context = context();
        caller((retry!(context, recovery), Execute::new(B::call)).into_service(), body)
    }

    fn timed<B: Body>(body: B) -> impl Caller {
        let context = context();
        let layers = (
            timeout!(context, B::TIMEOUT),
            retry!(context, recovery),
            timeout!(context, B::ATTEMPT_TIMEOUT),
            Execute::new(B::call),
        );
        caller(layers.into_service(), body)
    }

    fn guarded<B: Body>(body: B) -> impl Caller {
        let (context, budget) = (context(), shared(TpsBudget::default()));
        let budgeted = move |answer: &Answer| match answer {
            Ok(_) => {
                budget.deposit();
                RecoveryInfo::never()
            }
            Err(fault) if fault.is_transient() && budget.withdraw() => RecoveryInfo::retry(),
            Err(_) => RecoveryInfo::never(),
        };
        let layers = (
            timeout!(context, B::TIMEOUT),
            retry!(context, budgeted),
            Breaker::layer("breaker", &context)
                .recovery_with(|answer, _| recovery(answer))
                .rejected_input_error(|_, _| Fault::Open),
            timeout!(context, B::ATTEMPT_TIMEOUT),
            Execute::new(B::call),
        );
        caller(layers.into_service(), body)
    }
}
