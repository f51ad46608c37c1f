//! Charges through a proxy that loses a third of the requests and a third of the responses.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Uri};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::reqwest::{HttpError, RequestBuilderExt, ResponseExt};
use retry_runtime::{current_attempt, retry};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

const CHARGES: usize = 1000;

struct Ledger {
    keys: HashSet<String>,
    times_applied: Vec<u32>,
}

async fn bank(ledger: Arc<Mutex<Ledger>>) -> String {
    let charge = move |uri: Uri, headers: HeaderMap| async move {
        let mut ledger = ledger.lock().unwrap();
        if ledger.keys.insert(headers["idempotency-key"].to_str().unwrap().to_owned()) {
            ledger.times_applied[uri.path()[1..].parse::<usize>().unwrap()] += 1;
        }
    };
    serve(Router::new().fallback(charge)).await
}

async fn lossy_proxy(upstream: &str) -> String {
    let upstream = upstream.trim_start_matches("http://").trim_end_matches('/').to_owned();
    let random = Mutex::new(StdRng::seed_from_u64(1));
    serve_raw(move |mut caller, request| {
        let [loses_request, loses_response] =
            [(); 2].map(|()| random.lock().unwrap().random_ratio(1, 3));
        let upstream = upstream.clone();
        async move {
            if loses_request {
                return;
            }
            let mut bank = TcpStream::connect(upstream).await.unwrap();
            bank.write_all(request.as_bytes()).await.unwrap();
            let mut response = Vec::new();
            bank.read_to_end(&mut response).await.unwrap();
            if !loses_response {
                caller.write_all(&response).await.unwrap();
            }
        }
    })
    .await
}

// This much loss would spend the default budget, and the later charges would get no retry.
#[retry(max = 4, budget = false, generate_key = key)]
async fn charge(client: &reqwest::Client, url: &str, fresh_keys: bool) -> Result<(), HttpError> {
    let suffix = current_attempt().filter(|_| fresh_keys).unwrap_or(0);
    let request = client.post(url).idempotency_key(format_args!("{key}-{suffix}"));
    request.header("connection", "close").send().await?.check_status().await.map(drop)
}

/// For each charge: whether it reported success, and how often the bank applied it.
async fn run(fresh_keys: bool) -> Vec<(bool, u32)> {
    let ledger = Ledger { keys: HashSet::new(), times_applied: vec![0; CHARGES] };
    let ledger = Arc::new(Mutex::new(ledger));
    let (client, proxy) = (client(), lossy_proxy(&bank(ledger.clone()).await).await);
    let mut outcomes = Vec::new();
    for order in 0..CHARGES {
        let url = format!("{proxy}{order}");
        outcomes.push(without_waits(charge(&client, &url, fresh_keys)).await.is_ok());
    }
    let applied = ledger.lock().unwrap().times_applied.clone();
    println!(
        "fresh keys: {fresh_keys}; {} succeeded, {} applied, {} applied more than once",
        outcomes.iter().filter(|&&succeeded| succeeded).count(),
        applied.iter().filter(|&&times| times > 0).count(),
        applied.iter().filter(|&&times| times > 1).count(),
    );
    outcomes.into_iter().zip(applied).collect()
}

#[tokio::test]
async fn no_charge_is_applied_twice_and_each_success_once() {
    let charges = run(false).await;
    for &(succeeded, times) in &charges {
        assert!(times == 1 || (times == 0 && !succeeded), "{succeeded} {times}");
    }
    // A single attempt gets through 4 times in 9.
    assert!(charges.iter().filter(|(succeeded, _)| *succeeded).count() > 900);
}

#[tokio::test]
async fn a_fresh_key_for_each_attempt_charges_twice() {
    assert!(run(true).await.iter().filter(|(_, times)| *times > 1).count() > 200);
}
