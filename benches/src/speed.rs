//! The cost of a successful call, beside the peers'.

use crate::body::{Body, PENDING, READY};
use crate::contestants::{ByHand, Caller, Contestant, each_library};
use crate::stopwatch::{Round, medians, round, runtime};

macro_rules! compare {
    ($label:literal, $level:ident, $workers:literal) => {
        let runtime = runtime($workers);
        compare!($label, $level, runtime, "ready", READY);
        compare!($label, $level, runtime, "pending", PENDING);
    };
    ($label:literal, $level:ident, $runtime:ident, $kind:literal, $body:ident) => {
        let libraries = each_library!(C => round(&$runtime, || C::$level($body)));
        print_row($label, $kind, libraries, round(&$runtime, || ByHand::$level($body)));
    };
}

pub fn report() {
    let names = each_library!(C => C::NAME).join(" | ");
    println!("\nNanoseconds for a successful call\n");
    println!("| Protections | Body | {names} | {} | Best peer / ours |", ByHand::NAME);
    println!("|---|---|{}", "--:|".repeat(7));
    compare!("Retry only", retry_only, 1);
    compare!("With attempt timeout and deadline", timed, 1);
    compare!("With budget and breaker too", guarded, 1);
    compare!("The same on two workers", guarded, 2);

    let runtime = runtime(1);
    let _inside = runtime.enter();
    let sizes =
        each_library!(C => size_of_val(&C::guarded(PENDING).call()) - size_of_val(&PENDING.call()));
    println!(
        "\nBytes that all protections add to the future\n\n| {names} |\n|{}",
        "--:|".repeat(5)
    );
    println!("| {} |", sizes.map(|size| size.to_string()).join(" | "));
}

fn print_row<'r>(label: &str, kind: &str, libraries: [Round<'r>; 5], by_hand: Round<'r>) {
    let times = medians(&libraries.into_iter().chain([by_hand]).collect::<Vec<_>>());
    let best_peer = times[1..5].iter().copied().fold(f64::INFINITY, f64::min);
    let cells: Vec<_> =
        times.iter().map(|time| format!("{time:.*}", usize::from(*time < 20.0))).collect();
    println!("| {label} | {kind} | {} | {:.2} |", cells.join(" | "), best_peer / times[0]);
}
