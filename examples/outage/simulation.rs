//! Runs the clients against the server on tokio's paused clock.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::test_util::TestScope;
use tokio::runtime::Builder;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::sleep;

use crate::connection::Connection;
use crate::measurements::Measurements;
use crate::model::{CLIENTS, NORMAL_LOAD, Scenario, draw_exponential};
use crate::server::Server;
use crate::strategies::Strategy;

/// With one seed, every strategy meets the same calls at the same times.
pub fn simulate(scenario: &Scenario, strategy: Strategy, seed: u64) -> io::Result<Measurements> {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build()?;
    Ok(runtime.block_on(async {
        let mut random = StdRng::seed_from_u64(seed);
        let server = Server::new(scenario.queue_limit, StdRng::from_rng(&mut random));
        let connection = Rc::new(Connection::new(server, Measurements::new(scenario.length)));
        let tasks = LocalSet::new();
        tasks.spawn_local(start_calls(connection.clone(), strategy, scenario.length, random));
        tasks.await;
        connection.measurements.take()
    }))
}

/// One Poisson stream dealt out at random is the same as a Poisson stream for each client.
async fn start_calls(
    connection: Rc<Connection>,
    strategy: Strategy,
    until: Duration,
    mut random: StdRng,
) {
    // A scope has its own budgets and breakers, as a process has.
    let processes: Vec<_> = (0..CLIENTS).map(|_| TestScope::new().seed(random.random())).collect();
    let mut due = Duration::ZERO;
    while due < until {
        if due > connection.now() {
            sleep(due - connection.now()).await;
        }
        let client = random.random_range(0..processes.len());
        let process = &processes[if strategy.clients_share_a_process() { 0 } else { client }];
        let connection = connection.clone();
        spawn_local(process.run(async move {
            let succeeded = strategy.call(&connection).await.is_ok();
            connection.measurements.borrow_mut().record_call(due, succeeded);
        }));
        due += draw_exponential(Duration::from_secs(1) / NORMAL_LOAD, &mut random);
    }
}
