//! The ways of retrying that are compared. Each is the real attribute around the same request.

use retry_runtime::{Budget, Deadline, retry};

use crate::connection::{Connection, RequestError};
use crate::model::{ATTEMPT_TIMEOUT, DEADLINE};

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    NoRetries,
    Naive,
    Backoff,
    Jitter,
    Defaults,
    DefaultsInOneProcess,
    DefaultsWithBreaker,
    SmallReserve,
}

impl Strategy {
    pub const ALL: [Self; 8] = [
        Self::NoRetries,
        Self::Naive,
        Self::Backoff,
        Self::Jitter,
        Self::Defaults,
        Self::DefaultsInOneProcess,
        Self::DefaultsWithBreaker,
        Self::SmallReserve,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NoRetries => "No retries",
            Self::Naive => "Naive retries",
            Self::Backoff => "Backoff, no jitter",
            Self::Jitter => "Backoff and jitter",
            Self::Defaults => "Defaults",
            Self::DefaultsInOneProcess => "Defaults, one process",
            Self::DefaultsWithBreaker => "Defaults and breaker",
            Self::SmallReserve => "Reserve of 10",
        }
    }

    /// Otherwise each client is a process, with a budget and a breaker of its own.
    pub fn clients_share_a_process(self) -> bool {
        self == Self::DefaultsInOneProcess
    }

    pub async fn call(self, server: &Connection) -> Result<(), RequestError> {
        let deadline = Deadline::after(DEADLINE);
        match self {
            Self::NoRetries => no_retries(server).await,
            Self::Naive => naive(server).await,
            Self::Backoff => backoff(server).await,
            Self::Jitter => jitter(server).await,
            Self::Defaults | Self::DefaultsInOneProcess => defaults(server, deadline).await,
            Self::DefaultsWithBreaker => defaults_with_breaker(server, deadline).await,
            Self::SmallReserve => small_reserve(server, deadline).await,
        }
    }
}

#[retry(attempt_timeout = ATTEMPT_TIMEOUT, max = 0, idempotent)]
async fn no_retries(server: &Connection) -> Result<(), RequestError> {
    server.request().await
}

#[retry(attempt_timeout = ATTEMPT_TIMEOUT, base = "0s", budget = false, idempotent)]
async fn naive(server: &Connection) -> Result<(), RequestError> {
    server.request().await
}

#[retry(attempt_timeout = ATTEMPT_TIMEOUT, jitter = "none", budget = false, idempotent)]
async fn backoff(server: &Connection) -> Result<(), RequestError> {
    server.request().await
}

#[retry(attempt_timeout = ATTEMPT_TIMEOUT, budget = false, idempotent)]
async fn jitter(server: &Connection) -> Result<(), RequestError> {
    server.request().await
}

#[retry(attempt_timeout = ATTEMPT_TIMEOUT, deadline_from = deadline, idempotent)]
async fn defaults(server: &Connection, deadline: Deadline) -> Result<(), RequestError> {
    server.request().await
}

#[retry(attempt_timeout = ATTEMPT_TIMEOUT, deadline_from = deadline, breaker, idempotent)]
async fn defaults_with_breaker(
    server: &Connection,
    deadline: Deadline,
) -> Result<(), RequestError> {
    server.request().await
}

#[retry(
    attempt_timeout = ATTEMPT_TIMEOUT,
    deadline_from = deadline,
    budget = Budget::new().reserve(10),
    idempotent,
)]
async fn small_reserve(server: &Connection, deadline: Deadline) -> Result<(), RequestError> {
    server.request().await
}
