//! Compares `#[retry]` with its peers: `cargo run --release [speed] [forms] [behaviour]`.

mod behaviour;
mod body;
mod contestants;
mod forms;
mod speed;
mod stopwatch;

use std::process::ExitCode;

const SECTIONS: [(&str, fn()); 3] =
    [("speed", speed::report), ("forms", forms::report), ("behaviour", behaviour::report)];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).map(|name| name.to_lowercase()).collect();
    if let Some(unknown) =
        wanted.iter().find(|name| SECTIONS.iter().all(|(known, _)| known != name))
    {
        eprintln!(
            "there is no section `{unknown}`: name speed, forms or behaviour, or none for all"
        );
        return ExitCode::FAILURE;
    }
    #[cfg(feature = "metrics")]
    metrics_exporter_prometheus::PrometheusBuilder::new().install_recorder().unwrap();

    behaviour::prove_contestants();
    for (name, report) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            report();
        }
    }
    ExitCode::SUCCESS
}
