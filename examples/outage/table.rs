//! Prints the figures of one scenario.

use crate::Run;
use crate::model::Scenario;

pub fn print(scenario: &Scenario, runs: &[Run]) {
    let Scenario { name, queue_limit, length } = scenario;
    println!("{name}: {queue_limit} places, {} s", length.as_secs());
    print_row(["Strategy", "Peak load", "Wasted work", "Success rate", "Time to recover"]);
    for Run { strategy, measurements } in runs {
        let recovery = measurements.time_to_recover();
        print_row([
            strategy.name(),
            &format!("{:.1}x", measurements.peak_load()),
            &format!("{:.1}%", measurements.wasted_work() * 100.0),
            &format!("{:.1}%", measurements.success_rate() * 100.0),
            &recovery.map_or("not recovered".into(), |time| format!("{} s", time.as_secs())),
        ]);
    }
    println!();
}

fn print_row([strategy, load, waste, success, recovery]: [&str; 5]) {
    println!("{strategy:<22}{load:>10}{waste:>13}{success:>14}{recovery:>17}");
}
