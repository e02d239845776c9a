//! `wayseal can fit`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wayseal_capture::can::{BitRates, read_database};
use wayseal_schemes::can::{BusFit, MessageFit};

use crate::commands::PairingCurve;
use crate::output::rows::{Format, RowPrinter};
use crate::output::say;
use crate::{Status, input};

/// Show which messages of a DBC file fit beside a signature, and the bus load that signing adds.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    curve: PairingCurve,
    /// The bus's nominal speed.
    #[arg(long, value_name = "BIT/S", default_value_t = 500_000, value_parser = clap::value_parser!(u32).range(1000..))]
    bitrate: u32,
    /// Its speed in the data phase of CAN FD.
    #[arg(long, value_name = "BIT/S", default_value_t = 2_000_000, value_parser = clap::value_parser!(u32).range(1000..))]
    data_bitrate: u32,
    /// The totals alone, or a row for each message.
    #[arg(long, value_enum, default_value_t = Format::Table, ignore_case = true)]
    format: Format,
    /// The DBC file.
    database: PathBuf,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let name = || arguments.database.display().to_string();
    let messages = read_database(&input::text(&arguments.database)?).with_context(name)?;
    ensure!(!messages.is_empty(), "{}: it defines no message", name());
    let rates = BitRates { nominal: arguments.bitrate, data: arguments.data_bitrate };
    let fit = BusFit::of(&messages, arguments.curve.curve, rates);
    RowPrinter::new(arguments.format.style().map(MessageFit::format)).print(
        0,
        "",
        &fit.messages,
    )?;
    if matches!(arguments.format, Format::Summary | Format::Table) {
        let fitting = fit.messages.iter().filter(|it| it.added_seconds.is_some()).count();
        say(format_args!(
            "{fitting} of {} messages fit in the {} bytes beside a signature.",
            messages.len(),
            fit.limit
        ))?;
        say(match messages.iter().filter(|it| it.cycle_ms.is_some()).count() {
            0 => "None has a cycle time, so the bus load is unknown.".into(),
            periodic => format!(
                "Signing those takes the bus load of the {periodic} periodic ones from {:.1}% to {:.1}%.",
                100.0 * fit.load,
                100.0 * fit.signed_load
            ),
        })?;
    }
    Ok(Status::Passed)
}
