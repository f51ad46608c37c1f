//! A pool of workers behind a bounded first-in, first-out queue.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Duration;

use rand::rngs::StdRng;

use crate::model::{WORKERS, draw_exponential, mean_service_time};

/// It never learns that a client has gone, so a request's fate is known when it arrives and the
/// workers need no tasks. Times count from the start of the run.
pub struct Server {
    workers_free_at: BinaryHeap<Reverse<Duration>>,
    /// When each waiting request will reach a worker.
    queue: VecDeque<Duration>,
    queue_limit: usize,
    random: StdRng,
}

pub struct Job {
    pub work: Duration,
    pub done_at: Duration,
}

impl Server {
    pub fn new(queue_limit: usize, random: StdRng) -> Self {
        let workers_free_at = (0..WORKERS).map(|_| Reverse(Duration::ZERO)).collect();
        Self { workers_free_at, queue: VecDeque::new(), queue_limit, random }
    }

    /// Schedules a request, unless the queue is full.
    pub fn admit(&mut self, now: Duration) -> Option<Job> {
        while self.queue.pop_front_if(|starts_at| *starts_at <= now).is_some() {}
        if self.queue.len() >= self.queue_limit {
            return None;
        }
        let mut next_free = self.workers_free_at.peek_mut()?;
        let starts_at = next_free.0.max(now);
        let work = draw_exponential(mean_service_time(starts_at), &mut self.random);
        let done_at = starts_at + work;
        *next_free = Reverse(done_at);
        self.queue.push_back(starts_at);
        Some(Job { work, done_at })
    }
}
