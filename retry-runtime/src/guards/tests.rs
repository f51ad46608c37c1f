//! What the public API cannot show: which locks and cache lines a healthy call touches, and stamps.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::circuit::Circuit;
use super::window::shard_of_this_thread;
use super::{Breaker, Lent, Permit, Stamp, lock};
use crate::site::Site;
use crate::time::Time;

#[test]
fn a_healthy_call_does_not_wait_for_the_breakers_lock() {
    static SITE: Site = Site::named("healthy");
    static BREAKER: Breaker = Breaker::new();
    // An era other than the first, as after a recovery.
    BREAKER.era.store(4, std::sync::atomic::Ordering::Relaxed);
    let _held = lock(&BREAKER.circuit);
    let (done, finished) = mpsc::channel();
    thread::spawn(move || {
        let now = Time::now();
        Permit::ask(&Lent::Shared(&BREAKER), &SITE, now).unwrap().answered(now, Stamp::of(now));
        done.send(())
    });
    finished.recv_timeout(Duration::from_secs(30)).unwrap();
}

#[test]
fn a_breaker_that_closed_while_a_call_waited_for_its_lock_admits_it() {
    assert_eq!(Circuit::new().admit(&Breaker::new().limits), Some(0));
}

#[test]
fn threads_count_their_successes_apart() {
    let shards = [(); 4].map(|()| thread::spawn(shard_of_this_thread).join().unwrap());
    assert!(shards.windows(2).all(|pair| pair[0] != pair[1]), "{shards:?}");
}

#[test]
fn stamps_keep_their_order_before_the_first_one() {
    // A paused clock can be behind the real one.
    let (now, minute) = (Instant::now(), Duration::from_secs(60));
    let [earlier, later] = [now - minute, now].map(|at| Stamp::of(Time::At(at)));
    assert_eq!(later.nanos_since(earlier), 60_000_000_000);
}
