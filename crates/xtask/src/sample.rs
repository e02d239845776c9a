//! The sample captures of the README and the walk-through, and their certificates.

use std::fs;
use std::path::Path;

use anyhow::Result;
use wayseal_testkit::payload::{Bsm, spat};
use wayseal_testkit::traffic::{Traffic, bsm};
use wayseal_testkit::{Draft, NOW, Pki, SECOND, framing};

pub(crate) fn write(folder: &Path) -> Result<()> {
    let pki = Pki::default();
    let mut messages: Vec<_> = Traffic::steady(3, 1).seconds(&pki).flatten().collect();
    // A speed of 150 m/s is a finding, which leaves the verdict alone.
    let too_fast = bsm(2, 1).with(|it| it.speed = 7500).frame();
    messages[5].1 = pki.vehicle(2).message(32, messages[5].0).payload(&too_fast).by_digest().sign();
    fs::create_dir_all(folder)?;
    fs::write(folder.join("drive.pcap"), framing::bsm_pcap(&drive(&pki)))?;
    fs::write(folder.join("root.oer"), &pki.root.bytes)?;
    fs::write(folder.join("ca.oer"), &pki.ca.bytes)?;
    fs::write(folder.join("traffic.pcap"), framing::bsm_pcap(&messages))?;

    let vehicle = pki.vehicle(0);
    let later = NOW + SECOND;
    let stranger = Draft::authority("elsewhere.example")
        .self_signed()
        .issue_implicit(Draft::end_entity("stranger", &[32]));
    let faults = [
        vehicle.message(32, later).sign_badly(),
        messages[0].1.clone(),
        vehicle.message(32, later - 45 * SECOND).sign(),
        stranger.message(32, later).sign(),
    ];
    messages.extend(faults.map(|spdu| (later, spdu)));
    Ok(fs::write(folder.join("faults.pcap"), framing::bsm_pcap(&messages))?)
}

/// Ten seconds at a crossing. The first car is sound, the second has a slow clock, the third keeps
/// its ID under a new certificate, and the first twice signs a SPaT as if it were a BSM.
fn drive(pki: &Pki) -> Vec<(u64, Vec<u8>)> {
    let certificates = [10, 11, 12, 13].map(|number| pki.vehicle(number));
    let mut frames = Vec::new();
    for (second, car) in (0..10).flat_map(|second| (0..3).map(move |car| (second, car))) {
        let time = NOW + second * SECOND + car * 1000;
        let way = (second as f64 - 5.0) * 9e-5;
        let (north, east, degrees) =
            [(way, 3e-5, 0), (-2e-5, 1.35 * way, 90), (-way, -3e-5, 180)][car as usize];
        let bsm = Bsm::at(2001 + car as u32, 42.28 + north, -83.74 + east)
            .with(|it| it.heading = degrees * 80);
        let payload = if car == 0 && matches!(second, 6 | 7) { spat(42) } else { bsm.frame() };
        let signer = &certificates[car as usize + usize::from(car == 2 && second >= 6)];
        let delay = if car == 1 { 45 * SECOND } else { 2000 };
        frames.push((time, signer.message(32, time - delay).payload(&payload).sign()));
    }
    frames
}
