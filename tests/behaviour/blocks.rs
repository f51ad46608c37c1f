//! `retrying!`, and blocking code.

use std::io;
use std::time::{Duration, Instant};

use retry_runtime::test_util::TestScope;
use retry_runtime::{Class, Deadline, IdempotencyKey, current_attempt, retry, retrying};

use crate::script::*;

#[tokio::test(start_paused = true)]
async fn a_block_borrows_locals_and_returns_a_type_that_cannot_be_named() {
    let (script, table) = (Script::new([BLIP, OK]), String::from("users"));
    let mut queries = 0;
    let query = retrying!(timeout = "1s", idempotent, async {
        queries += 1;
        let row = script.call().await?;
        Ok::<_, Fault>(table.chars().map(move |letter| (row, letter)))
    });
    assert_eq!(query.await.unwrap().next(), Some((2, 'u')));
    assert_eq!((queries, table.len()), (2, 5));
}

#[tokio::test(start_paused = true)]
async fn a_block_takes_its_error_type_from_the_caller() {
    let script = Script::new([BLIP, OK]);
    let answer: Answer = retrying!(idempotent, async { Ok(script.call().await? + 10) },).await;
    assert_eq!(answer, Ok(12));
}

#[tokio::test(start_paused = true)]
async fn a_move_block_can_be_spawned_and_sends_one_key() {
    let (script, order_id, mut sent) = (Script::new([BLIP, OK]), 7, Vec::new());
    let task = tokio::spawn(retrying!(idempotency_key = order_id, async move {
        sent.push(order_id);
        script.call().await.map(|_| sent.clone())
    }));
    assert_eq!(task.await.unwrap(), Ok(vec![7, 7]));

    let (script, mut keys) = (Script::new([BLIP, OK]), Vec::new());
    let call = retrying!(generate_key = key, async {
        keys.push(key.clone());
        script.call().await
    });
    assert_eq!((call.await, &keys[0]), (Ok(2), &keys[1]));
}

#[test]
fn a_rename_is_retried_with_no_runtime_until_the_file_appears() -> io::Result<()> {
    #[retry(
        blocking, base = "20ms", jitter = "none", idempotent,
        when = |error| error.kind() == io::ErrorKind::NotFound,
        on_retry = |event| if event.attempt == 2 { std::fs::write(from, "ready").unwrap() },
    )]
    fn publish(from: &std::path::Path, to: &std::path::Path) -> io::Result<()> {
        std::fs::rename(from, to)
    }
    let from =
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(IdempotencyKey::generate().as_str());
    let (to, start) = (from.with_extension("done"), Instant::now());
    publish(&from, &to)?;
    assert!(start.elapsed() >= ms(60));
    assert_eq!(std::fs::read_to_string(&to)?, "ready");
    std::fs::remove_file(to)
}

#[retry(blocking, max = 2, deadline_from = deadline, jitter = "none", idempotent)]
fn hopeless(calls: &mut u32, deadline: Option<Deadline>) -> Answer {
    *calls += 1;
    assert_eq!(Deadline::current(), deadline);
    Err(Fault::Reply(Class::RetryAfter(ms(100_000)), 0))
}

#[test]
fn blocking_code_obeys_deadlines_nesting_and_keys() {
    TestScope::new().skip_waits().run_blocking(|| {
        let mut calls = 0;
        assert_eq!(
            interruption(hopeless(&mut calls, Some(Deadline::after(Duration::ZERO)))).attempts(),
            0
        );
        hopeless(&mut calls, Some(Deadline::after(ms(190_000)))).unwrap_err();
        assert_eq!(calls, 2);

        retrying!(blocking, idempotent, { hopeless(&mut calls, None) }).unwrap_err();
        assert_eq!(calls, 2 + 3);

        let keyed = retrying!(blocking, when = |_| true, idempotent, {
            IdempotencyKey::generate();
            Err::<(), _>(current_attempt())
        });
        assert_eq!(keyed, Err(Some(1)));
    });
}

#[tokio::test(start_paused = true)]
async fn a_macro_can_pass_on_the_block() {
    macro_rules! twice {
        ($future:expr) => {
            retrying!(max = 1, idempotent, $future)
        };
    }
    let script = Script::new([BLIP, OK]);
    assert_eq!(twice!(async { script.call().await }).await, Ok(2));
}

#[tokio::test(start_paused = true)]
async fn an_expression_is_evaluated_once_and_may_change_the_owner_of_the_budget() {
    struct Client(u32, retry_runtime::Budget);
    impl Client {
        fn next(&mut self) -> u32 {
            self.0 += 1;
            self.0
        }
    }
    let (mut client, script) = (Client(1, Default::default()), Script::new([BLIP]));
    let call = retrying!(budget = client.1, max = client.next(), idempotent, async {
        script.call().await
    });
    call.await.unwrap_err();
    assert_eq!((client.0, script.calls()), (2, 3));
}
