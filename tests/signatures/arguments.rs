use std::cell::Cell;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Mutex;

use retry_runtime::retry;

use crate::{flaky, sent};

/// Neither `Clone` nor `Sync`.
struct Unique(Cell<u32>);

#[tokio::test(start_paused = true)]
async fn a_drained_buffer_is_whole_again_for_the_next_attempt() {
    #[retry(idempotent)]
    async fn send(mut buffer: Vec<u8>, wire: &mut Vec<Vec<u8>>) -> io::Result<u32> {
        wire.push(buffer.drain(1..).collect());
        flaky().await
    }
    let mut wire = Vec::new();
    sent(send(vec![0, 1, 2], &mut wire)).await;
    assert_eq!(wire, [[1, 2]; 3]);
}

#[tokio::test(start_paused = true)]
async fn changes_to_mut_parameters_do_not_leak_into_the_next_attempt() {
    #[retry(idempotent)]
    async fn advance(mut n: u32, mut rest: &[u8], mut out: &mut [u8]) -> io::Result<[usize; 3]> {
        n += 1;
        rest = &rest[1..];
        out = &mut out[1..];
        flaky().await?;
        Ok([n as usize, rest.len(), out.len()])
    }
    assert_eq!(sent(advance(0, &[0; 5], &mut [0; 9])).await, [1, 4, 8]);
}

#[tokio::test(start_paused = true)]
async fn kept_parameters_carry_over_and_need_no_clone() {
    #[retry(keep(offset, counter), idempotent)]
    async fn resume(mut offset: u32, counter: Unique) -> io::Result<(u32, u32)> {
        offset += 10;
        counter.0.update(|count| count + 1);
        flaky().await?;
        Ok((offset, counter.0.get()))
    }
    assert_eq!(sent(resume(0, Unique(0.into()))).await, (30, 3));
}

#[tokio::test(start_paused = true)]
async fn a_parameter_that_is_only_borrowed_or_never_named_needs_no_clone() {
    fn read(unique: &Unique) -> u32 {
        unique.0.get()
    }
    #[retry(idempotent)]
    async fn sum(a: Unique, b: Unique, _guard: Unique, _: Unique) -> io::Result<u32> {
        let b = Cell::get(&b.0);
        Ok(read(&a) + b.pow(1) + flaky().await?)
    }
    let unique = |n: u32| Unique(n.into());
    assert_eq!(sent(sum(unique(10), unique(100), unique(0), unique(0))).await, 113);
}

#[tokio::test(start_paused = true)]
async fn a_borrow_inside_a_move_block_gets_a_clone() {
    #[retry(idempotent)]
    async fn spawn(a: String, b: String) -> io::Result<String> {
        let length = move || str::len(&a);
        let text = tokio::spawn(async move { format!("{b}{}", length()) }).await?;
        flaky().await.map(|_| text)
    }
    assert_eq!(sent(spawn("four".into(), "n=".into())).await, "n=4");
}

#[tokio::test(start_paused = true)]
async fn cloned_arguments_need_not_be_sync() {
    #[retry(idempotent)]
    async fn bump<T: Copy + Send>(cell: Cell<u32>, value: T) -> io::Result<(u32, T)> {
        cell.set(cell.get() + 1);
        flaky().await?;
        Ok((cell.get(), value))
    }
    fn is_send_for_any<T: Copy + Send>(
        value: T,
    ) -> impl Future<Output = io::Result<(u32, T)>> + Send {
        bump(Cell::new(0), value)
    }
    assert_eq!(sent(is_send_for_any('x')).await, (1, 'x'));
}

#[tokio::test(start_paused = true)]
async fn patterns_bind_afresh_and_only_their_names_need_clone() {
    struct Json<T>(T);
    struct Range {
        start: u32,
        end: u32,
    }
    #[retry(idempotency_key = id)]
    async fn take(
        Json(id): Json<String>,
        Range { mut start, end: last }: Range,
        (calls, mut names): (&mut u32, Vec<String>),
        &[first, _]: &[u32; 2],
    ) -> io::Result<(Vec<String>, u32)> {
        *calls += 1;
        start += 1;
        names.push(id);
        flaky().await?;
        Ok((names, start + last + first))
    }
    let mut calls = 0;
    let call = take(Json("k".into()), Range { start: 0, end: 10 }, (&mut calls, vec![]), &[100, 0]);
    assert_eq!(sent(call).await, (vec!["k".to_owned()], 111));
    assert_eq!(calls, 3);
}

#[tokio::test(start_paused = true)]
async fn a_mut_reference_can_be_moved_by_each_attempt() {
    #[retry(idempotent)]
    async fn bump(items: &mut [u32], total: Pin<&mut u32>) -> io::Result<u32> {
        for item in items {
            *item += 1;
        }
        *total.get_mut() += 1;
        flaky().await
    }
    let (mut items, mut total) = ([0, 10], pin!(0));
    sent(bump(&mut items, total.as_mut())).await;
    assert_eq!((items, *total), ([3, 13], 3));
}

#[tokio::test(start_paused = true)]
async fn cfg_on_a_parameter_is_respected() {
    #[retry(idempotent)]
    async fn pick(
        #[cfg(test)] name: String,
        #[cfg(not(test))] name: Missing,
    ) -> io::Result<String> {
        flaky().await.map(|_| name)
    }
    assert_eq!(sent(pick("here".into())).await, "here");
}

#[tokio::test(start_paused = true)]
async fn things_are_dropped_in_the_order_of_a_plain_function() {
    struct Noisy<'a>(&'static str, &'a Mutex<Vec<String>>);
    impl Clone for Noisy<'_> {
        fn clone(&self) -> Self {
            Self(if self.0 == "a" { "a'" } else { "c'" }, self.1)
        }
    }
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.lock().unwrap().push(self.0.to_owned());
        }
    }
    macro_rules! function {
        ($name:ident $(#[$attribute:meta])?) => {
            $(#[$attribute])?
            async fn $name(a: Noisy<'_>, _: Noisy<'_>, c: Noisy<'_>, _d: Noisy<'_>) -> io::Result<usize> {
                let _local = Noisy("local", a.1);
                Ok(c.0.len())
            }
        };
    }
    function!(plain);
    function!(retried #[retry(idempotent)]);

    let log = Mutex::new(Vec::new());
    let noisy = |name| Noisy(name, &log);
    sent(plain(noisy("a"), noisy("b"), noisy("c"), noisy("d"))).await;
    let expected = std::mem::take(&mut *log.lock().unwrap());
    assert_eq!(expected, ["local", "d", "c", "b", "a"]);

    sent(retried(noisy("a"), noisy("b"), noisy("c"), noisy("d"))).await;
    assert_eq!(*log.lock().unwrap(), ["local", "c'", "a'", "d", "c", "b", "a"]);
}

#[tokio::test(start_paused = true)]
async fn option_expressions_are_evaluated_once_per_call() {
    fn counted<T>(evaluations: &mut u32, value: T) -> T {
        *evaluations += 1;
        value
    }
    #[retry(max = counted(count, 5u8), factor = counted(count, 3), base = counted(count, std::time::Duration::ZERO), idempotent)]
    async fn call(count: &mut u32) -> io::Result<u32> {
        flaky().await.map(|_| *count)
    }
    assert_eq!(sent(call(&mut 0)).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_local_that_shadows_lent_state_may_be_drained() {
    #[retry(idempotent)]
    async fn send(queue: &mut Vec<u8>, spare: Unique) -> io::Result<usize> {
        let count = match Some(vec![1]) {
            Some(mut queue) => queue.drain(..).count(),
            None => 0,
        };
        let count = [vec![2]].map(|mut queue| queue.split_off(0).len() + count)[0];
        let count = count + (0..2).map(|spare: usize| spare.pow(2)).sum::<usize>();
        let mut queue = queue.clone();
        let count = count + std::mem::take(&mut queue).len() + Cell::get(&spare.0) as usize;
        flaky().await.map(|_| count)
    }
    assert_eq!(sent(send(&mut vec![0; 10], Unique(100.into()))).await, 113);
}

#[tokio::test(start_paused = true)]
async fn a_parameter_used_only_after_a_comma_in_a_match_arm_is_still_fresh() {
    fn pop<A, B>(stack: &mut Vec<A>, _: B) -> Option<A> {
        stack.pop()
    }
    #[retry(idempotent)]
    async fn top(mut stack: Vec<u8>, depth: u8) -> io::Result<Option<u8>> {
        let top = match depth {
            1 => pop::<u8, ()>(&mut stack, ()),
            2 => Some(0),
            _ => None,
        };
        flaky().await.map(|_| top)
    }
    assert_eq!(sent(top(vec![1, 2, 3], 1)).await, Some(3));
}

#[tokio::test(start_paused = true)]
async fn an_attempts_own_copy_may_be_drained_or_changed_beside_its_key() {
    #[derive(Clone)]
    struct Batch {
        id: u32,
        items: Vec<u32>,
    }
    impl Batch {
        #[retry(idempotent)]
        async fn send(self) -> io::Result<u32> {
            let mut batch = self;
            let sum = batch.items.drain(..1).sum::<u32>();
            flaky().await.map(|_| sum)
        }

        #[retry(idempotent)]
        async fn into_tail(mut self) -> io::Result<(Vec<u32>, Self)> {
            let tail = self.items.split_off(1);
            flaky().await?;
            Ok((tail, self))
        }
    }
    #[retry(idempotency_key = batch.id)]
    async fn append(batch: Batch) -> io::Result<Vec<u32>> {
        let mut batch = batch;
        batch.items.push(batch.id);
        flaky().await.map(|_| batch.items)
    }
    let batch = Batch { id: 7, items: vec![1, 2] };
    assert_eq!(sent(batch.clone().send()).await, 1);
    assert_eq!(sent(batch.clone().into_tail()).await.0, [2]);
    assert_eq!(sent(append(batch)).await, [1, 2, 7]);
}

#[tokio::test(start_paused = true)]
async fn a_kept_slice_resumes_where_the_last_attempt_left_it() {
    #[retry(keep(rest), idempotent)]
    async fn skip(mut rest: &[u8]) -> io::Result<usize> {
        rest = &rest[1..];
        flaky().await.map(|_| rest.len())
    }
    assert_eq!(sent(skip(&[0; 5])).await, 2);
}
