//! What rows say beside their verdicts.

use serde_json::{Value, json};
use wayseal_testkit::payload::{Bsm, Cam};
use wayseal_testkit::{Draft, NOW, Pki, SECOND, framing, place};

use crate::Folder;

/// Each row's verdict and findings, for messages that all arrive at one time.
fn judged(options: &str, spdus: &[Vec<u8>]) -> Vec<Value> {
    let folder = Folder::new();
    let frame = |spdu: &Vec<u8>| framing::ethernet([0x89, 0x47], &framing::geonetworking(spdu));
    let records = spdus.iter().flat_map(|spdu| framing::pcap_record(NOW, &frame(spdu)));
    folder.write(
        "in.pcap",
        [framing::pcap_header(framing::ETHERNET_LINK), records.collect()].concat(),
    );
    let rows = folder.run(&format!("verify --format jsonl {options} in.pcap")).rows();
    rows.iter().map(|row| json!([row["verdict"], row["findings"]])).collect()
}

const TRUST: &str = "--trust root.oer --certs ca.oer";

#[test]
fn an_unknown_issuer_hides_no_other_fault() {
    let unit = Pki::default().ca.issue(Draft::end_entity("unit", &[32, 131]));
    let fresh = unit.message(32, NOW).sign();
    let repeated = unit.message(131, NOW).sign();
    let spdus = [
        unit.message(32, NOW).sign_badly(),
        fresh.clone(),
        fresh,
        repeated.clone(),
        repeated,
        unit.message(32, SECOND).sign(),
        unit.message(32, NOW + 60 * SECOND).sign(),
        unit.message(36, NOW).sign(),
        unit.message(32, NOW).at(place(1.0, 1.0)).sign(),
    ];
    let unknown = |findings: &[&str]| json!(["unknown_issuer", findings]);
    let expected = [
        json!(["bad_signature", []]),
        unknown(&[]),
        unknown(&["replay"]),
        unknown(&[]),
        unknown(&[]),
        unknown(&["outside_validity", "stale"]),
        unknown(&["future"]),
        unknown(&["not_permitted", "psid_not_in_certificate"]),
        unknown(&["wrong_header"]),
    ];
    assert_eq!(judged("", &spdus), expected);
}

#[test]
fn motion_is_held_to_its_limits_and_changes_no_verdict() {
    let unit = Pki::default().ca.issue(Draft::end_entity("unit", &[32, 36]));
    let cam = |station_type, speed| Cam { station_type, speed, ..Cam::CAR };
    let bsm = |acceleration| Bsm::at(1, 42.0, -83.0).with(|it| it.acceleration = acceleration);
    let speed = Some("speed_too_high");
    let acceleration = Some("acceleration_too_high");
    let cases = [
        (36, cam(5, 14_000).packet(), None),
        (36, cam(5, 14_001).packet(), speed),
        (36, cam(5, 16_383).packet(), None),
        (36, cam(8, 8500).packet(), None),
        (36, cam(8, 8501).packet(), speed),
        (36, cam(2, 3001).packet(), speed),
        (36, cam(15, 1).packet(), speed),
        (36, Cam { is_reversing: true, ..cam(5, 3001) }.packet(), speed),
        (36, Cam { acceleration: 90, ..Cam::CAR }.packet(), None),
        (36, Cam { acceleration: 91, ..Cam::CAR }.packet(), acceleration),
        (36, Cam { acceleration: 161, ..Cam::CAR }.packet(), None),
        (36, Cam { acceleration: -110, ..Cam::CAR }.packet(), None),
        (32, bsm(2001).frame(), None),
        (32, bsm(2003).frame(), acceleration),
    ];
    let spdus =
        cases.each_ref().map(|(psid, payload, _)| unit.message(*psid, NOW).payload(payload).sign());
    let expected = cases.map(|(.., finding)| json!(["valid", Vec::from_iter(finding)]));
    assert_eq!(judged(TRUST, &spdus), expected);
}

#[test]
fn an_id_must_change_with_its_pseudonym_and_no_stranger_can_frame_a_unit() {
    let pki = Pki::default();
    let stranger = Draft::authority("elsewhere").self_signed().issue(Draft::end_entity("x", &[32]));
    let [first, second, third] = [0, 1, 2].map(|number| pki.vehicle(number));
    let sent = [
        (&stranger, 1, 42.0),
        (&first, 1, 42.0),
        (&second, 1, 42.0),
        (&second, 2, 42.0),
        (&third, 2, 47.0),
    ];
    let spdus = sent.map(|(signer, id, latitude)| {
        signer.message(32, NOW).payload(&Bsm::at(id, latitude, -83.0).frame()).sign()
    });
    let clean = json!(["valid", []]);
    let expected = [
        json!(["unknown_issuer", []]),
        clean.clone(),
        json!(["valid", ["id_outlives_pseudonym"]]),
        clean.clone(),
        clean,
    ];
    assert_eq!(judged(TRUST, &spdus), expected);
}
