use std::error::Error;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use retry_runtime::{Breaker, Class, Classify, retry, retrying};

use crate::script::*;

#[test]
fn io_errors_are_transient_only_for_network_trouble_and_busy_resources() {
    use ErrorKind::*;
    let transient = [
        ConnectionRefused,
        ConnectionReset,
        ConnectionAborted,
        NotConnected,
        BrokenPipe,
        TimedOut,
        UnexpectedEof,
        Interrupted,
        WouldBlock,
        ResourceBusy,
        AddrNotAvailable,
        HostUnreachable,
        NetworkUnreachable,
        NetworkDown,
    ];
    for kind in transient {
        assert_eq!(io::Error::from(kind).classify(), Class::Transient, "{kind:?}");
    }
    for kind in
        [NotFound, PermissionDenied, InvalidData, InvalidInput, AddrInUse, StorageFull, Other]
    {
        assert_eq!(io::Error::from(kind).classify(), Class::Permanent, "{kind:?}");
    }
    let dns = io::Error::other("failed to lookup address information: Name or service not known");
    assert_eq!(dns.classify(), Class::Transient);
}

#[tokio::test(start_paused = true)]
async fn an_interruption_keeps_its_class_as_an_io_error() {
    let deadline = interruption(play!([HANG], timeout = "1s").0);
    let attempt = interruption(play!([HANG], attempt_timeout = "1s").0);
    static OPENS: Breaker = Breaker::new().consecutive_failures(1);
    play!([BLIP], breaker = OPENS).0.unwrap_err();
    let open = interruption(play!([OK], breaker = OPENS).0);
    let converted = [deadline, attempt, open]
        .map(io::Error::from)
        .map(|error| (error.kind(), error.classify()));
    let expected = [
        (ErrorKind::TimedOut, Class::DeadlineExceeded),
        (ErrorKind::TimedOut, Class::Transient),
        (ErrorKind::Other, Class::Exhausted),
    ];
    assert_eq!(converted, expected);
}

#[test]
#[expect(dead_code, reason = "fields that the derive must pass over")]
fn the_derive_reads_defaults_hints_and_sources() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("a test")]
    #[classify(permanent)]
    enum Api<E> {
        Declined,
        #[classify(transient)]
        Busy {
            queue: u32,
        },
        #[classify(retry_after)]
        Only(Option<Duration>),
        #[classify(retry_after = wait)]
        Named {
            waited: Duration,
            wait: Duration,
        },
        #[classify(retry_after(1))]
        Numbered(u8, Duration),
        #[classify(transparent)]
        Inner(Box<E>),
        #[classify(transparent)]
        Marked(u8, #[source] io::Error),
        #[classify(transparent)]
        Source {
            path: String,
            source: io::Error,
        },
    }
    #[derive(Classify)]
    #[classify(retry_after)]
    struct Throttled {
        limit: u32,
        retry_after: Duration,
    }

    let reset = || io::Error::from(ErrorKind::ConnectionReset);
    let cases: [(Api<Fault>, Class); 9] = [
        (Api::Declined, Class::Permanent),
        (Api::Busy { queue: 1 }, Class::Transient),
        (Api::Only(None), Class::Transient),
        (Api::Only(Some(ms(1))), Class::RetryAfter(ms(1))),
        (Api::Named { waited: ms(9), wait: ms(2) }, Class::RetryAfter(ms(2))),
        (Api::Numbered(9, ms(3)), Class::RetryAfter(ms(3))),
        (Api::Inner(Box::new(Fault::Reply(Class::Exhausted, 1))), Class::Exhausted),
        (Api::Marked(0, reset()), Class::Transient),
        (Api::Source { path: String::new(), source: reset() }, Class::Transient),
    ];
    for (error, class) in cases {
        assert_eq!(error.classify(), class, "{error:?}");
    }
    assert_eq!(Throttled { limit: 1, retry_after: ms(4) }.classify(), Class::RetryAfter(ms(4)));
}

#[tokio::test(start_paused = true)]
async fn when_replaces_classify_with_a_bool_or_a_class() {
    fn is_first(fault: &Fault) -> bool {
        matches!(fault, Fault::Reply(_, 1))
    }
    assert_eq!(play!([REFUSE, BLIP, OK], when = is_first).1.calls(), 2);
    let (_, script) = play!([REFUSE, OK], when = |_| Class::RetryAfter(ms(900)), jitter = "none");
    assert_eq!(script.starts(), [0, 1000]);
}

#[derive(Debug, thiserror::Error, Classify)]
#[error("declined")]
#[classify(permanent)]
struct Declined(#[source] io::Error);

#[tokio::test(start_paused = true)]
async fn with_causes_the_outermost_listed_type_decides() {
    async fn attempts(error: impl Fn() -> anyhow::Error) -> u32 {
        let mut attempts = 0;
        let call = retrying!(causes(io::Error, Declined, Fault), idempotent, async {
            attempts += 1;
            Err::<(), _>(error()).context("while testing")
        });
        call.await.unwrap_err();
        attempts
    }
    let reset = || io::Error::from(ErrorKind::ConnectionReset);
    assert_eq!(attempts(|| reset().into()).await, 4);
    assert_eq!(attempts(|| Arc::new(reset()).into()).await, 4);
    assert_eq!(attempts(|| Box::new(reset()).into()).await, 4);
    assert_eq!(attempts(|| Declined(reset()).into()).await, 1);
    assert_eq!(attempts(|| anyhow::anyhow!("nothing listed")).await, 1);
}

#[tokio::test(start_paused = true)]
async fn causes_always_looks_for_interrupted_and_inside_io_errors() {
    #[retry(causes(Fault), idempotent)]
    async fn boxed(
        calls: &mut u32,
        error: impl Fn() -> io::Error + Clone,
    ) -> Result<(), Box<dyn Error>> {
        *calls += 1;
        Err(error())?
    }
    let timed_out = interruption(play!([HANG], attempt_timeout = "1s").0);
    let mut calls = 0;
    boxed(&mut calls, || timed_out.clone().into()).await.unwrap_err();
    boxed(&mut calls, || io::Error::other(Fault::Reply(Class::Transient, 0))).await.unwrap_err();
    assert_eq!(calls, 8);
}
