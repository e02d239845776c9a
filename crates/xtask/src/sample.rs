//! The sample capture of the README, and its certificates.

use std::fs;
use std::path::Path;

use anyhow::Result;
use wayseal_testkit::traffic::Traffic;
use wayseal_testkit::{Draft, NOW, Pki, SECOND, framing};

pub(crate) fn write(folder: &Path) -> Result<()> {
    let pki = Pki::default();
    let mut messages: Vec<_> = Traffic::steady(3, 1).seconds(&pki).flatten().collect();
    fs::create_dir_all(folder)?;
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
