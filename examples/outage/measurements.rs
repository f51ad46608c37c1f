//! What one run counted, and the figures that follow from it.

use std::time::Duration;

use crate::model::{BROWNOUT, NORMAL_LOAD};

/// A second is healthy when this share of the calls that began in it succeeded.
const HEALTHY_SUCCESS_RATE: f64 = 0.99;

#[derive(Clone, Default)]
pub struct Second {
    /// The load: attempts that reached the server, refused ones included.
    pub requests: u32,
    /// The goodput: answers that reached a client which was still waiting.
    pub answers: u32,
    calls_begun: u32,
    /// Of the calls begun in this second, whenever they ended.
    calls_succeeded: u32,
}

#[derive(Default)]
pub struct Measurements {
    pub seconds: Vec<Second>,
    work: Duration,
    useful_work: Duration,
}

impl Measurements {
    pub fn new(length: Duration) -> Self {
        Self { seconds: vec![Second::default(); length.as_secs() as usize], ..Self::default() }
    }

    pub fn record_request(&mut self, at: Duration) {
        self.count(at, |second| second.requests += 1);
    }

    pub fn record_work(&mut self, work: Duration) {
        self.work += work;
    }

    pub fn record_answer(&mut self, at: Duration, work: Duration) {
        self.useful_work += work;
        self.count(at, |second| second.answers += 1);
    }

    pub fn record_call(&mut self, begun_at: Duration, succeeded: bool) {
        self.count(begun_at, |second| {
            second.calls_begun += 1;
            second.calls_succeeded += u32::from(succeeded);
        });
    }

    /// The last calls end after the timeline does.
    fn count(&mut self, at: Duration, update: impl FnOnce(&mut Second)) {
        if let Some(second) = self.seconds.get_mut(at.as_secs() as usize) {
            update(second);
        }
    }

    /// The busiest second, as a multiple of the normal load.
    pub fn peak_load(&self) -> f64 {
        let peak = self.seconds.iter().map(|second| second.requests).max().unwrap_or(0);
        f64::from(peak) / f64::from(NORMAL_LOAD)
    }

    /// The share of the server's work that was for clients which had given up.
    pub fn wasted_work(&self) -> f64 {
        1.0 - self.useful_work.div_duration_f64(self.work)
    }

    pub fn success_rate(&self) -> f64 {
        success_rate(&self.seconds)
    }

    /// From the end of the brownout until every second is healthy, if that happens.
    pub fn time_to_recover(&self) -> Option<Duration> {
        let after = &self.seconds[BROWNOUT.end.as_secs() as usize..];
        let unhealthy_for = after
            .chunks(1)
            .rposition(|second| success_rate(second) < HEALTHY_SUCCESS_RATE)
            .map_or(0, |last| last + 1);
        (unhealthy_for < after.len()).then(|| Duration::from_secs(unhealthy_for as u64))
    }
}

fn success_rate(seconds: &[Second]) -> f64 {
    let succeeded: u32 = seconds.iter().map(|second| second.calls_succeeded).sum();
    let begun: u32 = seconds.iter().map(|second| second.calls_begun).sum();
    f64::from(succeeded) / f64::from(begun)
}
