//! When each vehicle sends, and which frames get a fault.

use std::time::Duration;

use wayseal::ec::rand_core::CryptoRng;
use wayseal::{Time, Verdict};

use crate::{Frame, Scenario};

const RATE_HZ: u64 = 10;
/// Past the window of BSMs, CAMs and ring messages.
pub(crate) const STALE_AGE: Duration = Duration::from_secs(60);
/// A replay must be fresh enough to count as one.
const REPLAY_AGE: Duration = Duration::from_secs(1);

/// Has `make` sign each slot's frame. The vehicle after the `honest` ones is the revoked one.
pub(crate) fn drive<E: From<std::io::Error>>(
    scenario: &Scenario,
    honest: usize,
    kinds: &[Verdict],
    rng: &mut dyn CryptoRng,
    output: &mut dyn FnMut(&Frame) -> std::io::Result<()>,
    mut make: impl FnMut(usize, Time, Verdict, &mut dyn CryptoRng) -> Result<Frame, E>,
) -> Result<(), E> {
    let slots = honest as u64 * u64::from(scenario.seconds) * RATE_HZ;
    let mut faults_left = (scenario.faults * slots as f64).round() as u64;
    let mut planted = 0;
    let mut last_valid = None::<Frame>;
    for slot in 0..slots {
        let time =
            scenario.start + Duration::from_micros(slot * (1_000_000 / RATE_HZ) / honest as u64);
        let is_fault = rng.next_u64() % (slots - slot) < faults_left;
        faults_left -= u64::from(is_fault);
        let verdict = if is_fault { kinds[planted % kinds.len()] } else { Verdict::Valid };
        planted += usize::from(is_fault);
        let vehicle = (slot % honest as u64) as usize;
        let frame =
            match (verdict, last_valid.as_ref().filter(|it| time.since(it.time) <= REPLAY_AGE)) {
                (Verdict::Replay, Some(original)) => Frame { time, verdict, ..original.clone() },
                (Verdict::Replay, None) => make(vehicle, time, Verdict::BadSignature, rng)?,
                (Verdict::Revoked, _) => make(honest, time, verdict, rng)?,
                _ => make(vehicle, time, verdict, rng)?,
            };
        output(&frame)?;
        last_valid = if frame.verdict == Verdict::Valid { Some(frame) } else { last_valid };
    }
    Ok(())
}
