//! When each vehicle sends, and which frames get a fault.

use std::time::Duration;

use wayseal::ec::rand_core::CryptoRng;
use wayseal::{HashAlgorithm, Time};

use crate::{Fault, Frame, Scenario};

pub(crate) const RATE_HZ: u64 = 10;
/// Past the windows of BSMs, CAMs and ring messages.
pub(crate) const STALE_AGE: Duration = Duration::from_secs(60);
/// A replay must be fresh enough to count as one.
const REPLAY_AGE: Duration = Duration::from_secs(1);

fn draw(pattern: u64, slot: u64) -> u64 {
    let hash = HashAlgorithm::Sha256.digest([pattern, slot].map(u64::to_be_bytes).as_flattened());
    u64::from_be_bytes(hash.id().0)
}

/// Has `make` sign each slot's frames, the vehicle's own last. The vehicle after the `honest` ones
/// is the revoked one.
pub(crate) fn drive<E: From<std::io::Error>>(
    scenario: &Scenario,
    honest: usize,
    kinds: &[Fault],
    rng: &mut dyn CryptoRng,
    output: &mut dyn FnMut(&Frame) -> std::io::Result<()>,
    mut make: impl FnMut(usize, Time, Option<Fault>, &mut dyn CryptoRng) -> Result<Vec<Frame>, E>,
) -> Result<(), E> {
    let slots = honest as u64 * u64::from(scenario.seconds) * RATE_HZ;
    let share = (scenario.faults * slots as f64).round() as u64;
    let mut faults_left = share.max(scenario.chosen.len() as u64);
    let mut turns = kinds.iter().copied().cycle();
    let mut last_valid = None::<Frame>;
    for slot in 0..slots {
        let time =
            scenario.start + Duration::from_micros(slot * (1_000_000 / RATE_HZ) / honest as u64);
        let drawn = scenario.pattern.map_or_else(|| rng.next_u64(), |pattern| draw(pattern, slot));
        let is_fault = drawn % (slots - slot) < faults_left;
        faults_left -= u64::from(is_fault);
        let fault = is_fault.then(|| turns.next()).flatten();
        let vehicle = (slot % honest as u64) as usize;
        let replay_of = |original: &Frame| Frame { time, ..original.clone() }.with(fault);
        let frames =
            match (fault, last_valid.as_ref().filter(|it| time.since(it.time) <= REPLAY_AGE)) {
                (Some(Fault::Replay), Some(original)) => vec![replay_of(original)],
                (Some(Fault::Replay), None) if scenario.chosen.is_empty() => {
                    make(vehicle, time, Some(Fault::BadSignature), rng)?
                }
                (Some(Fault::Replay), None) => {
                    let mut frames = make(vehicle, time, None, rng)?;
                    frames.extend(frames.last().map(replay_of));
                    frames
                }
                (Some(Fault::Revoked), _) => make(honest, time, fault, rng)?,
                _ => make(vehicle, time, fault, rng)?,
            };
        frames.iter().try_for_each(&mut *output)?;
        last_valid = frames.into_iter().last().filter(|it| it.fault.is_none()).or(last_valid);
    }
    Ok(())
}
