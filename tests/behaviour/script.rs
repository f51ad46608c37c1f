//! A dependency that follows a script, and records when it was called.

use std::sync::Mutex;
use std::time::Duration;

use retry_runtime::{Class, Classify, Interrupted};
use tokio::time::{Instant, sleep};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("reply {1} was {0:?}")]
    Reply(Class, usize),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

impl Classify for Fault {
    fn classify(&self) -> Class {
        match self {
            Self::Reply(class, _) => *class,
            Self::Interrupted(interrupted) => interrupted.classify(),
        }
    }
}

/// The number of the call that succeeded, from 1.
pub type Answer = Result<usize, Fault>;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// `None` hangs.
    takes: Option<Duration>,
    error: Option<Class>,
}

pub const OK: Step = Step { takes: Some(Duration::ZERO), error: None };
pub const HANG: Step = Step { takes: None, error: None };
pub const BLIP: Step = fail(Class::Transient);
pub const REFUSE: Step = fail(Class::Permanent);

pub const fn fail(class: Class) -> Step {
    Step { error: Some(class), ..OK }
}

pub const fn hint(wait: Duration) -> Step {
    fail(Class::RetryAfter(wait))
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

impl Step {
    pub const fn after(self, millis: u64) -> Self {
        Self { takes: Some(ms(millis)), ..self }
    }
}

pub struct Script {
    steps: Vec<Step>,
    made: Instant,
    starts: Mutex<Vec<u64>>,
}

impl Script {
    /// The last step repeats.
    pub fn new(steps: impl Into<Vec<Step>>) -> Self {
        Self { steps: steps.into(), made: Instant::now(), starts: Mutex::default() }
    }

    pub async fn call(&self) -> Answer {
        let number = {
            let mut starts = self.starts.lock().unwrap();
            starts.push(self.now());
            starts.len()
        };
        let step = self.steps[number.min(self.steps.len()) - 1];
        match step.takes {
            Some(Duration::ZERO) => {}
            Some(time) => sleep(time).await,
            None => std::future::pending().await,
        }
        step.error.map_or(Ok(number), |class| Err(Fault::Reply(class, number)))
    }

    /// Milliseconds since the script was made.
    pub fn now(&self) -> u64 {
        self.made.elapsed().as_millis() as u64
    }

    pub fn starts(&self) -> Vec<u64> {
        self.starts.lock().unwrap().clone()
    }

    pub fn calls(&self) -> usize {
        self.starts.lock().unwrap().len()
    }

    pub fn waits(&self) -> Vec<u64> {
        self.starts().windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}

/// Calls a script through a function with these options, and gives the answer and the script.
macro_rules! play {
    ($steps:expr $(, $($option:tt)*)?) => {{
        #[retry_runtime::retry(idempotent, $($($option)*)?)]
        async fn call(script: &$crate::script::Script) -> $crate::script::Answer {
            script.call().await
        }
        let script = $crate::script::Script::new($steps);
        (call(&script).await, script)
    }};
}

pub(crate) use play;

/// The `Interrupted` that ended a call.
#[track_caller]
pub fn interruption(answer: Answer) -> Interrupted {
    match answer {
        Err(Fault::Interrupted(interrupted)) => interrupted,
        other => panic!("not interrupted: {other:?}"),
    }
}

/// Runs the futures as tasks, and gives their outputs in order.
pub async fn together<F>(futures: impl IntoIterator<Item = F>) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let tasks: Vec<_> = futures.into_iter().map(tokio::spawn).collect();
    finish(tasks).await
}

/// Starts `per_milli` tasks each millisecond for `millis`, and gives their outputs in order.
pub async fn at_rate<F>(per_milli: u64, millis: u64, mut call: impl FnMut() -> F) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let mut tasks = Vec::new();
    for _ in 0..millis {
        tasks.extend((0..per_milli).map(|_| tokio::spawn(call())));
        sleep(ms(1)).await;
    }
    finish(tasks).await
}

async fn finish<T>(tasks: Vec<tokio::task::JoinHandle<T>>) -> Vec<T> {
    let mut outputs = Vec::new();
    for task in tasks {
        outputs.push(task.await.unwrap());
    }
    outputs
}

/// Runs a future on a runtime of its own, with its own paused clock.
pub fn on_paused_runtime<F: Future>(future: F) -> F::Output {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().start_paused(true).build().unwrap().block_on(future)
}
