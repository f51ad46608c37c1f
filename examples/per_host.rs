//! Keeps a budget and a breaker for each host, so that a dead one does not stop calls to the rest.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use retry_runtime::{Breaker, Budget, retry};

struct Host {
    name: String,
    budget: Budget,
    breaker: Breaker,
}

#[derive(Default)]
struct Crawler {
    /// With no bound on the hosts, use a cache that evicts.
    hosts: Mutex<HashMap<String, Arc<Host>>>,
}

impl Crawler {
    fn host(&self, name: &str) -> Arc<Host> {
        let mut hosts = self.hosts.lock().unwrap();
        let host = hosts.entry(name.to_owned()).or_insert_with(|| {
            let (budget, breaker) =
                (Budget::new().reserve(10), Breaker::new().consecutive_failures(5));
            Arc::new(Host { name: name.to_owned(), budget, breaker })
        });
        Arc::clone(host)
    }
}

#[retry(budget = host.budget, breaker = host.breaker, base = "10ms", idempotent)]
async fn fetch(host: &Host) -> io::Result<&'static str> {
    if host.name == "down.example" {
        Err(io::ErrorKind::ConnectionRefused.into())
    } else {
        Ok("a page")
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let crawler = Crawler::default();
    for name in ["down.example", "up.example"].repeat(3) {
        let host = crawler.host(name);
        let result = fetch(&host).await.map_or_else(|error| error.to_string(), String::from);
        let (state, retries) = (host.breaker.state(), host.budget.available());
        println!(
            "{name}: {result}; its breaker is {state:?}, with {retries} retries in its budget"
        );
    }
}
