//! Sends 400 clients through a server's brownout, once for each way of retrying, in virtual time.
//!
//! `cargo run --release --example outage [chart.svg]`. `docs/simulation.md` explains the model.

mod chart;
mod connection;
mod measurements;
mod model;
mod server;
mod simulation;
mod strategies;
mod table;

use std::path::{Path, PathBuf};
use std::{env, fs, io, panic, thread};

use anyhow::{Context, Result};

use measurements::Measurements;
use model::{LONG_QUEUE, SHORT_QUEUE, Scenario};
use strategies::Strategy;

const SEED: u64 = 1;

struct Run {
    strategy: Strategy,
    measurements: Measurements,
}

fn main() -> Result<()> {
    let path = env::args_os().nth(1).map_or_else(|| "target/outage.svg".into(), PathBuf::from);

    let long_queue = run_every_strategy(&LONG_QUEUE)?;
    table::print(&LONG_QUEUE, &long_queue);
    table::print(&SHORT_QUEUE, &run_every_strategy(&SHORT_QUEUE)?);

    save(&path, &chart::svg(&long_queue)?)
        .with_context(|| format!("cannot write the chart to {}", path.display()))?;
    println!("The chart of the long queue is in {}", path.display());
    Ok(())
}

/// Each run has a clock of its own, so they can go side by side.
fn run_every_strategy(scenario: &Scenario) -> io::Result<Vec<Run>> {
    thread::scope(|threads| {
        let running = Strategy::ALL.map(|strategy| {
            threads.spawn(move || {
                Ok(Run { strategy, measurements: simulation::simulate(scenario, strategy, SEED)? })
            })
        });
        running
            .into_iter()
            .map(|run| run.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
}

fn save(path: &Path, svg: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, svg)
}
