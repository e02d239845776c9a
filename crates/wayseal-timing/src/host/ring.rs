//! The ring scheme's cost for each phase and role, ring size and batch size, each result checked.

use anyhow::{Result, ensure};
use wayseal::Time;
use wayseal_pairing::ring::*;
use wayseal_pairing::{Curve, Encode, EpochLength, Name, Rng};
use wayseal_pki::{Kind, Order, Pki, Wallet};

use super::elliptic::Timings;
use super::stopwatch::Stopwatch;
use crate::Meter as _;

/// The size of a BSM.
const PAYLOAD: [u8; 40] = [0x20; 40];

/// Batches and traces use the first of `ring_sizes`.
pub(super) fn measure<C: Curve>(
    meter: &mut Stopwatch,
    ring_sizes: &[usize],
    batch_sizes: &[usize],
    rng: Rng,
) -> Result<()> {
    let name: Name = "unit".parse()?;
    let (offer, trc) = measure!(meter, "trc_initialise", {
        let trc = Trc::<C>::generate(rng);
        (trc.offer(&name, EpochLength::DAY, rng), trc)
    });
    let (lea, parameters) = measure!(meter, "lea_initialise", Lea::join(&offer, rng))?;
    let keys =
        meter.time_each("trc_issue_pseudonym", 16, || trc.issue(&parameters, 0..1, 16, rng))?;
    let unit_keys =
        measure!(meter, "trc_issue_rsu_key", trc.issue_roadside(&parameters, &name, 0..1))?;

    let none = RevocationList::unchecked();
    let mut vehicle = Vehicle::new(keys.clone());
    let mut unit = Roadside::new(unit_keys.clone());
    let mut other = Vehicle::new(trc.issue(&parameters, 0..1, 1, rng)?);
    let first =
        measure!(meter, "vehicle_request_list", Vehicle::new(keys.clone()).request(&name, 0, rng))?;
    measure!(meter, "rsu_answer", Roadside::new(unit_keys.clone()).answer(&first, &none, 0, rng))?;
    unit.answer(&vehicle.request(&name, 0, rng)?, &none, 0, rng)?;
    unit.answer(&other.request(&name, 0, rng)?, &none, 0, rng)?;
    let request = measure!(meter, "vehicle_request_list_cached", vehicle.request(&name, 0, rng))?;
    let answer = measure!(meter, "rsu_answer_cached", unit.answer(&request, &none, 0, rng))?;
    let waiting = vehicle.memory.clone();
    measure!(meter, "vehicle_draw_ring", {
        vehicle.memory = waiting.clone();
        vehicle.accept(&answer, 2..=2, 0, rng)
    })?;
    meter.size("list_request", request.encoded_len());
    meter.size("list_answer_of_2", answer.encoded_len());

    meter.shorten();
    let mut settings = Settings::default();
    settings.accepts_profile_h = true;
    settings.remembered_messages = u32::MAX;
    let mut receiver = Receiver::new(parameters.clone(), settings);
    let mut channel = 0;
    receiver.set_revocations(none)?;
    let mut members: Vec<_> = keys.pseudonyms().collect();
    members.sort();
    let own = members[0];
    let pids = members.iter().map(|it| it.pid).collect::<Vec<_>>();
    for (profile, letter) in [(Profile::A, 'a'), (Profile::H, 'h')] {
        let sign = |size: usize, time, rng: Rng| {
            keys.sign(own, &Draft::new(profile, own, time, &pids[..size], &PAYLOAD), rng)
        };
        let mut verify = |meter: &mut Stopwatch, name: String, messages: &[Vec<u8>], rng: Rng| {
            let is_valid = meter.time_each(&name, messages.len(), || {
                channel += 1;
                let incoming: Vec<_> = messages
                    .iter()
                    .map(|bytes| Incoming { bytes, now: Some(0), channel })
                    .collect();
                receiver.verify(&incoming, rng).iter().all(|report| report.result.is_ok())
            });
            ensure!(is_valid, "a good signature did not verify");
            Ok(())
        };
        for &size in ring_sizes {
            let message =
                meter.time_each(&format!("{letter}_sign_ring_{size}"), 1, || sign(size, 0, rng))?;
            meter.size(&format!("{letter}_overhead_ring_{size}"), message.len() - PAYLOAD.len());
            verify(meter, format!("{letter}_verify_ring_{size}"), &[message], rng)?;
        }
        let size = ring_sizes.first().copied().unwrap_or(2);
        let times = 0..batch_sizes.iter().copied().fold(1, usize::max) as u64;
        let messages = times.map(|time| sign(size, time, rng)).collect::<Result<Vec<_>, _>>()?;
        for &count in batch_sizes {
            verify(
                meter,
                format!("{letter}_verify_ring_{size}_batch_{count}"),
                &messages[..count],
                rng,
            )?;
        }
        let share = meter.time_each(&format!("{letter}_lea_share"), 1, || {
            lea.share(&parameters, &messages[0], rng)
        })?;
        let signer = meter.time_each(&format!("{letter}_trc_trace"), 1, || {
            trc.trace(&parameters, &messages[0], &share, rng)
        })?;
        ensure!(signer == own, "a trace named another pseudonym");
    }
    Ok(())
}

/// What the ring scheme would replace: ECDSA on P-256 under an implicit pseudonym certificate.
pub(super) fn baseline(times: &Timings, now: Time, rng: Rng) -> Result<Stopwatch> {
    let mut meter = Stopwatch::new(wayseal::ec::Curve::NistP256, 1);
    for (name, timing) in [
        ("issue_pseudonym", times.issue),
        ("sign", times.sign),
        ("verify_new_sender", times.extract + times.verify),
        ("verify_new_sender_batch_64", times.verify_cold),
        ("verify_known_sender_batch_64", times.verify_warm),
    ] {
        meter.operations_us.0.push((name.into(), timing));
    }
    let pki =
        Pki::create(None, false, &wayseal_pki::Settings::new(wayseal_pki::Profile::Us, now), rng)?;
    let wallets = [Wallet::create(None, false, "vehicle", &pki, rng)?];
    pki.provision(&wallets, &Order::new(Kind::Pseudonym, now, 1), rng)?;
    let mut draft = wayseal::Draft::new(wayseal::psid::BSM, &PAYLOAD);
    draft.generation_time = Some(now);
    for held in wallets[0].held()?.iter().take(1) {
        meter.size(
            "overhead_with_certificate",
            held.credential()?.sign_to_vec(&draft, rng)?.len() - PAYLOAD.len(),
        );
    }
    Ok(meter)
}
