//! `wayseal can fit`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use wayseal_capture::can::{BitRates, format_id, read_database};
use wayseal_pairing::can::{FRAME_LEN, payload_capacity};
use wayseal_pairing::on_curve;

use crate::commands::PairingCurve;
use crate::output::records::{Format, Records};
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
    let limit = on_curve!(arguments.curve.curve, C => payload_capacity::<C>());
    let rates = BitRates { nominal: arguments.bitrate, data: arguments.data_bitrate };
    let columns = [
        ("id", 8),
        ("bytes", 5),
        ("fits", 5),
        ("cycle_ms", 8),
        ("added_us", 8),
        ("added_percent", 13),
        ("name", 0),
    ];
    let mut records = Records::new(arguments.format, &columns);
    let (mut fitting, mut periodic, mut before, mut added) = (0, 0, 0.0, 0.0);
    for message in &messages {
        let signed = (message.len <= limit).then(|| message.in_fd_frame(FRAME_LEN));
        let more_time =
            signed.as_ref().map(|it| it.seconds_on_bus(rates) - message.seconds_on_bus(rates));
        let more_load = signed.and_then(|it| Some(it.load(rates)? - message.load(rates)?));
        fitting += usize::from(more_time.is_some());
        periodic += usize::from(message.cycle_ms.is_some());
        before += 100.0 * message.load(rates).unwrap_or(0.0);
        added += 100.0 * more_load.unwrap_or(0.0);
        records.add(&json!({
            "id": format_id(message.id),
            "name": message.name,
            "bytes": message.len,
            "fits": more_time.is_some(),
            "cycle_ms": message.cycle_ms,
            "added_us": more_time.map(|it| (it * 1e7).round() / 10.0),
            "added_percent": more_load.map(|it| (it * 1e5).round() / 1000.0),
        }))?;
    }
    records.flush()?;
    if matches!(arguments.format, Format::Summary | Format::Table) {
        say(format_args!(
            "{fitting} of {} messages fit in the {limit} bytes beside a signature.",
            messages.len()
        ))?;
        say(match periodic {
            0 => "None has a cycle time, so the bus load is unknown.".into(),
            _ => format!(
                "Signing those takes the bus load of the {periodic} periodic ones from {before:.1}% to {:.1}%.",
                before + added
            ),
        })?;
    }
    Ok(Status::Passed)
}
