//! Carries requests to the server in virtual time, and records what becomes of them.

use std::cell::RefCell;
use std::time::Duration;

use retry_runtime::{Classify, Interrupted};
use tokio::time::{Instant, sleep};

use crate::measurements::Measurements;
use crate::model::ROUND_TRIP;
use crate::server::Server;

#[derive(Debug, thiserror::Error, Classify)]
pub enum RequestError {
    #[error("the server's queue is full")]
    #[classify(transient)]
    Overloaded,
    #[error(transparent)]
    #[classify(transparent)]
    Interrupted(#[from] Interrupted),
}

pub struct Connection {
    started: Instant,
    server: RefCell<Server>,
    pub measurements: RefCell<Measurements>,
}

impl Connection {
    pub fn new(server: Server, measurements: Measurements) -> Self {
        Self { started: Instant::now(), server: server.into(), measurements: measurements.into() }
    }

    /// The time since the start of the run.
    pub fn now(&self) -> Duration {
        self.started.elapsed()
    }

    /// One attempt. Dropping it does not take the request back from the server.
    pub async fn request(&self) -> Result<(), RequestError> {
        let sent_at = self.now();
        self.measurements.borrow_mut().record_request(sent_at);
        let Some(job) = self.server.borrow_mut().admit(sent_at) else {
            sleep(ROUND_TRIP).await;
            return Err(RequestError::Overloaded);
        };
        self.measurements.borrow_mut().record_work(job.work);
        sleep(job.done_at - sent_at + ROUND_TRIP).await;
        self.measurements.borrow_mut().record_answer(self.now(), job.work);
        Ok(())
    }
}
