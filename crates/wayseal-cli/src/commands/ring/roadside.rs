//! `wayseal ring rsu`.

use std::path::PathBuf;

use anyhow::Result;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::ring::{Roadside, RoadsideMemory};
use wayseal_pairing::{Rng, on_curve};

use super::{revocations, wrote};
use crate::commands::Clock;
use crate::input;
use crate::input::load;
use crate::output::file::save;

/// A roadside unit: answer a vehicle's request with a list. The list is kept in KEY.state.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// From `trc issue-rsu`.
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The revocation list. An older one than before is refused.
    #[arg(long, value_name = "FILE")]
    prl: PathBuf,
    /// The answer.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// From `vehicle request`.
    request: PathBuf,
    #[command(flatten)]
    clock: Clock,
}

pub(super) fn run(
    Arguments { key, prl, out, request, clock }: &Arguments,
    rng: Rng,
) -> Result<String> {
    let file = input::key_file(key, FileKind::RingRoadside)?;
    on_curve!(file.curve, C => {
        let mut unit = Roadside::<C>::new(file.decode()?);
        let revoked = revocations(prl, unit.parameters())?;
        let request = load(request)?;
        // A refusal still keeps the list's number. A failed write keeps nothing.
        file.state(true)?.with("roadside", RoadsideMemory::default(), |memory| -> Result<_> {
            unit.memory = std::mem::take(memory);
            let answer = unit.answer(&request, &revoked, clock.now, rng);
            *memory = unit.memory;
            answer.iter().try_for_each(|answer| save(out, answer, true))?;
            Ok(answer.map(drop))
        })??;
    });
    Ok(wrote(out))
}
