//! The rolling counter behind the budget and the breaker.
//!
//! Every call records a success, so each thread counts those on a cache line of its own, with no
//! lock. Failures are rare and are counted in one place.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use super::stamp::Stamp;
use crate::time::{TICK, Time, bounded};

const BUCKETS: usize = 10;
/// More than the buckets, so that a mask finds a slot and a ring fills its cache lines.
const SLOTS: usize = 16;
const SHARDS: usize = 16;
/// Leaves a slot's count room for every thread to add to it before one of them mends it.
const MOST_COUNTED: u32 = 1 << 31;

/// Threads take the shards in turn, so those beyond this count are empty.
static THREADS_SEEN: AtomicUsize = AtomicUsize::new(0);

pub(crate) struct Window {
    bucket_width: Duration,
    counts: OnceLock<Counts>,
}

struct Counts {
    origin: Stamp,
    /// 2^64 over the bucket's width, because multiplying is much quicker than dividing.
    buckets_per_nano: i64,
    successes: [Ring; SHARDS],
    failures: Ring,
}

pub(crate) struct Totals {
    pub successes: u64,
    pub failures: u64,
}

impl Window {
    /// Ten seconds: long enough to smooth out a blip, and short enough to follow an outage.
    pub const fn new() -> Self {
        Self { bucket_width: Duration::from_secs(1), counts: OnceLock::new() }
    }

    pub const fn set_length(&mut self, length: Duration) {
        let nanos = bounded(length, Duration::ZERO).as_nanos() as u64 / BUCKETS as u64;
        self.bucket_width = bounded(Duration::from_nanos(nanos), TICK);
    }

    /// The window with this length and no counts.
    #[cfg(feature = "test-util")]
    pub const fn emptied(&self) -> Self {
        Self { bucket_width: self.bucket_width, counts: OnceLock::new() }
    }

    /// A reading of the clock that is at most this old is good enough to record with.
    #[inline]
    pub fn bucket_width(&self) -> Duration {
        self.bucket_width
    }

    #[inline(always)]
    pub fn record_success(&self, now: Stamp) {
        let (counts, bucket) = self.at(now);
        counts.successes[shard_of_this_thread()].add(bucket);
    }

    pub fn record_failure(&self, now: Time) {
        let (counts, bucket) = self.at(Stamp::of(now));
        counts.failures.add(bucket);
    }

    pub fn totals(&self, now: Time) -> Totals {
        let (counts, bucket) = self.at(Stamp::of(now));
        let in_use = counts.successes.iter().take(THREADS_SEEN.load(Relaxed));
        Totals {
            successes: in_use.map(|ring| ring.total(bucket)).sum(),
            failures: counts.failures.total(bucket),
        }
    }

    pub fn clear(&self) {
        let rings =
            self.counts.get().into_iter().flat_map(|c| c.successes.iter().chain([&c.failures]));
        rings.flat_map(|ring| &ring.0).for_each(|slot| slot.store(0, Relaxed));
    }

    /// The number of the bucket that holds `now`. It is negative when the clock has run backwards,
    /// as it does between paused runtimes.
    #[inline]
    fn at(&self, now: Stamp) -> (&Counts, i64) {
        let counts = self.counts.get_or_init(|| Counts::starting(now, self.bucket_width));
        let buckets =
            i128::from(now.nanos_since(counts.origin)) * i128::from(counts.buckets_per_nano);
        (counts, (buckets >> 64) as i64)
    }
}

impl Counts {
    #[cold]
    fn starting(origin: Stamp, bucket_width: Duration) -> Self {
        let buckets_per_nano = (1u128 << 64).div_ceil(bucket_width.as_nanos()) as i64;
        Self { origin, buckets_per_nano, successes: Default::default(), failures: Ring::default() }
    }
}

/// Each slot holds a bucket's number in its high half and that bucket's count in its low half, so
/// that one atomic addition both counts and finds out whether the slot must be recycled.
#[derive(Default)]
#[repr(align(128))]
struct Ring([AtomicU64; SLOTS]);

impl Ring {
    #[inline]
    fn add(&self, bucket: i64) {
        let slot = &self.0[bucket as usize % SLOTS];
        let word = slot.fetch_add(1, Relaxed);
        if age(word, bucket) != 0 || word as u32 >= MOST_COUNTED {
            Self::mend(slot, bucket, age(word, bucket) != 0);
        }
    }

    /// The count has gone to an expired bucket, which gives way, or it has reached its limit.
    #[cold]
    fn mend(slot: &AtomicU64, bucket: i64, missed: bool) {
        let _always_updated = slot.fetch_update(Relaxed, Relaxed, |word| {
            let count = if age(word, bucket) == 0 { word as u32 } else { 0 };
            Some(((bucket as u64) << 32) + u64::from((count + u32::from(missed)).min(MOST_COUNTED)))
        });
    }

    fn total(&self, bucket: i64) -> u64 {
        let words = self.0.iter().map(|slot| slot.load(Relaxed));
        // Another thread may have read the clock later than this one, and be a bucket ahead.
        let recent = words.filter(|&word| (-1..BUCKETS as i32).contains(&age(word, bucket)));
        recent.map(|word| u64::from(word as u32)).sum()
    }
}

#[inline]
fn age(word: u64, bucket: i64) -> i32 {
    (bucket as i32).wrapping_sub((word >> 32) as i32)
}

#[inline]
pub(super) fn shard_of_this_thread() -> usize {
    thread_local!(static SHARD: usize = THREADS_SEEN.fetch_add(1, Relaxed));

    SHARD.with(|shard| shard % SHARDS)
}
