use std::cell::Cell;
use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use retry_runtime::{Breaker, Deadline, Failure, retry};

use crate::{flaky, sent};

trait Native {
    async fn required(&self) -> io::Result<u32>;
    fn desugared(&self) -> impl Future<Output = io::Result<u32>> + Send;

    #[retry(idempotent)]
    async fn provided(&self) -> io::Result<u32> {
        flaky().await
    }
}

impl Native for u32 {
    #[retry(idempotent)]
    async fn required(&self) -> io::Result<u32> {
        Ok(flaky().await? + self)
    }

    #[retry(idempotent)]
    async fn desugared(&self) -> io::Result<u32> {
        Ok(flaky().await? * self)
    }
}

#[tokio::test(start_paused = true)]
async fn trait_impls_and_provided_methods() {
    assert_eq!(sent(10.required()).await, 13);
    assert_eq!(sent(10.desugared()).await, 30);
    assert_eq!(sent(10.provided()).await, 3);
}

struct Order {
    id: u32,
}

#[async_trait]
trait Store: Send {
    async fn put(&mut self, mut batch: Vec<u8>, pair: (u32, String), _: u8) -> io::Result<String>;
    async fn pay(&mut self, deadline: Deadline, order: &Order) -> io::Result<u32>;
    async fn collect(&mut self) -> Result<u32, Failure<io::Error>>;

    #[retry(generate_key = key)]
    async fn provided(&mut self, keys: &mut Vec<String>) -> io::Result<u32> {
        keys.push(key.to_string());
        flaky().await
    }
}

/// Not `Sync`.
struct Disk {
    retries: Cell<u32>,
    writes: Vec<Vec<u8>>,
    breaker: Arc<Breaker>,
}

#[async_trait]
impl Store for Disk {
    #[retry(max = self.retries.get(), on_retry = |_| self.writes.push(vec![]), idempotent)]
    async fn put(
        &mut self,
        mut batch: Vec<u8>,
        (mut n, name): (u32, String),
        _: u8,
    ) -> io::Result<String> {
        n += 1;
        self.writes.push(std::mem::take(&mut batch));
        flaky().await?;
        Ok(name + &n.to_string())
    }

    #[retry(deadline_from = deadline, breaker = self.breaker.clone(), idempotency_key = order.id)]
    async fn pay(&mut self, deadline: Deadline, order: &Order) -> io::Result<u32> {
        Ok(flaky().await? + order.id + self.retries.get())
    }

    #[retry(all_errors, max = 1, idempotent)]
    async fn collect(&mut self) -> Result<u32, Failure<io::Error>> {
        flaky().await
    }
}

#[tokio::test(start_paused = true)]
async fn async_trait_methods_get_fresh_arguments_keys_and_self_in_options() {
    let mut disk = Disk { retries: 2.into(), writes: vec![], breaker: Arc::default() };
    let store: &mut dyn Store = &mut disk;
    assert_eq!(sent(store.put(vec![7], (0, "n".into()), 0)).await, "n1");
    let deadline = Deadline::after(std::time::Duration::from_secs(9));
    assert_eq!(sent(store.pay(deadline, &Order { id: 10 })).await, 15);
    assert_eq!(store.collect().await.unwrap_err().errors().len(), 2);

    let mut keys = Vec::new();
    sent(store.provided(&mut keys)).await;
    assert_eq!(keys, [keys[0].as_str(); 3]);
    assert_eq!(disk.writes, [vec![7], vec![], vec![7], vec![], vec![7]]);

    disk.retries.set(1);
    assert!(disk.put(vec![], (0, String::new()), 0).await.is_err());
}

#[async_trait(?Send)]
trait Local {
    async fn read(&self) -> io::Result<u32>;
    async fn share(self: Arc<Self>) -> io::Result<Arc<Self>>;
}

#[async_trait(?Send)]
impl Local for u32 {
    #[retry(hedge = "1s", idempotency_key = self)]
    async fn read(&self) -> io::Result<u32> {
        Ok(flaky().await? + self)
    }

    #[retry(idempotent)]
    async fn share(self: Arc<Self>) -> io::Result<Arc<Self>> {
        flaky().await.and(Ok(self))
    }
}

#[tokio::test(start_paused = true)]
async fn async_trait_without_send() {
    assert_eq!(4.read().await.unwrap(), 7);
    assert_eq!(*Arc::new(4).share().await.unwrap(), 4);
}
