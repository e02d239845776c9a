//! A board's figures, for people.

use super::Results;
use wayseal_timing::DEADLINES;

/// How many messages fit, if each instruction took one cycle.
#[derive(serde::Serialize)]
pub(super) struct Deadline {
    milliseconds: u32,
    full_sender: u64,
    direct_sender: u64,
    receiver: u64,
    cold: u64,
    warm: u64,
}

pub(super) fn deadlines(results: &Results, clock_mhz: u64) -> [Deadline; DEADLINES.len()] {
    DEADLINES.map(|(milliseconds, _)| {
        let fit = |operations: &[&str]| {
            let cost: u64 = operations.iter().filter_map(|it| results.instructions(it)).sum();
            (u64::from(milliseconds) * 1000 * clock_mhz).checked_div(cost).unwrap_or(0)
        };
        Deadline {
            milliseconds,
            full_sender: fit(&["request", "validate", "sign"]),
            direct_sender: fit(&["sign"]),
            receiver: fit(&["extract", "verify"]),
            cold: fit(&["message_cold"]),
            warm: fit(&["message_warm"]),
        }
    })
}

pub(super) fn print(board: &str, results: &Results, clock_mhz: u64) {
    println!("{board:42}instructions  flash bytes  stack bytes");
    for figure in &results.figures {
        let flash = figure.flash.map_or(String::new(), |bytes| bytes.to_string());
        println!(
            "  {:40}{:12}{flash:>13}{:13}",
            figure.operation, figure.instructions, figure.stack
        );
    }
    results.sizes.iter().for_each(|(what, bytes)| println!("  {what}: {bytes} bytes"));
    let station = &results.station;
    println!(
        "  receiver and sender: {} bytes of flash\n  the station's image: {} bytes of flash, {} of static RAM, {} of stack\n",
        station.flash_bytes,
        station.image_flash_bytes,
        station.static_ram_bytes,
        station.stack_bytes
    );
    println!("  P-256 messages within a deadline, at {clock_mhz} MHz and one instruction a cycle");
    println!("  deadline  full sender  direct sender   receiver       cold       warm");
    for Deadline { milliseconds, full_sender, direct_sender, receiver, cold, warm } in
        deadlines(results, clock_mhz)
    {
        println!(
            "  {milliseconds:5} ms{full_sender:13}{direct_sender:15}{receiver:11}{cold:11}{warm:11}"
        );
    }
    println!();
}
