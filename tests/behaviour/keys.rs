use std::collections::HashSet;
use std::sync::Mutex;

use retry_runtime::{Class, IdempotencyKey, optional, retry, retrying};

use crate::script::*;

#[retry(generate_key = key)]
async fn charge(script: &Script, keys: &Mutex<Vec<IdempotencyKey>>) -> Answer {
    keys.lock().unwrap().push(key.clone());
    script.call().await
}

#[tokio::test(start_paused = true)]
async fn a_generated_key_is_the_same_for_all_attempts_and_new_for_each_call() {
    let keys = Mutex::default();
    for _ in 0..2 {
        assert_eq!(charge(&Script::new([BLIP, BLIP, OK]), &keys).await, Ok(3));
    }
    let keys = keys.into_inner().unwrap();
    assert!(keys.chunks(3).all(|call| call.iter().all(|key| *key == call[0])));
    assert_eq!(keys.iter().collect::<HashSet<_>>().len(), 2);
}

#[test]
fn a_key_is_a_random_uuid() {
    let key = IdempotencyKey::generate();
    let groups: Vec<_> = key.as_str().split('-').collect();
    assert_eq!(groups.iter().map(|group| group.len()).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    assert!(groups[2].starts_with('4'));
    assert_eq!([&*format!("{key}"), key.as_ref()], [key.as_str(); 2]);
    assert_eq!(format!("{key:?}"), format!("IdempotencyKey(\"{key}\")"));
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_generated_a_key_is_never_repeated() {
    for step in [BLIP, HANG] {
        let script = Script::new([step]);
        let call = retrying!(
            max = unlimited,
            attempt_timeout = "1s",
            when = |_| true,
            idempotent,
            async {
                IdempotencyKey::generate();
                script.call().await
            }
        );
        call.await.unwrap_err();
        assert_eq!(script.calls(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn nor_is_any_attempt_around_it_even_when_the_charge_succeeded() {
    let (keys, bank, mail) = (Mutex::default(), Script::new([OK.after(5)]), Script::new([BLIP]));
    let checkout = retrying!(retry_nested, idempotent, async {
        let middle = retrying!(idempotent, async { optional(charge(&bank, &keys)).await });
        middle.await?;
        mail.call().await
    });
    checkout.await.unwrap_err();
    assert_eq!((bank.calls(), mail.calls()), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_poll_that_generated_a_key_is_not_repeated() {
    let (keys, bank) = (Mutex::default(), Script::new([OK]));
    let poll = retrying!(until = |_| false, idempotent, async { charge(&bank, &keys).await });
    assert_eq!(poll.await, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn a_key_generated_by_a_sibling_or_earlier_forbids_nothing() {
    IdempotencyKey::generate();
    let (keys, bank) = (Mutex::default(), Script::new([OK.after(5)]));
    let (_, (answer, _)) = tokio::join!(charge(&bank, &keys), async { play!([BLIP.after(9), OK]) });
    assert_eq!(answer, Ok(2));
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_generated_a_key_is_not_hedged() {
    let (keys, bank) = (Mutex::default(), Script::new([OK.after(900)]));
    let budget = retry_runtime::Budget::new().reserve(9);
    let call = retrying!(hedge = "50ms", budget = budget, idempotent, async {
        charge(&bank, &keys).await
    });
    assert_eq!((call.await, bank.calls(), budget.available()), (Ok(1), 1, 9));
}

#[tokio::test(start_paused = true)]
async fn generating_a_key_drops_the_other_pending_hedges() {
    // In turn, each of three attempts is the first to get as far as the charge.
    for look_ups in [[200, 150, 100], [900, 150, 100], [900, 900, 20]] {
        let look_up = Script::new(look_ups.map(|millis| OK.after(millis)));
        let (keys, bank) = (Mutex::default(), Script::new([BLIP.after(5000)]));
        let call = retrying!(hedge = "50ms", idempotent, async {
            look_up.call().await?;
            charge(&bank, &keys).await
        });
        call.await.unwrap_err();
        assert_eq!(keys.into_inner().unwrap().into_iter().collect::<HashSet<_>>().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_second_key_does_not_undo_the_first() {
    let (keys, bank) = (Mutex::default(), Script::new([OK]));
    let twice_directly = retrying!(idempotent, async {
        let _ = (IdempotencyKey::generate(), IdempotencyKey::generate());
        bank.call().await.and(Answer::Err(Fault::Reply(Class::Transient, 0)))
    });
    twice_directly.await.unwrap_err();
    let in_an_inner_attempt_too = retrying!(idempotent, async {
        IdempotencyKey::generate();
        retrying!(idempotent, async { charge(&bank, &keys).await }).await?;
        Answer::Err(Fault::Reply(Class::Transient, 0))
    });
    in_an_inner_attempt_too.await.unwrap_err();
    assert_eq!(bank.calls(), 2);
}
