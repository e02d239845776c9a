use std::collections::BTreeSet;

use serde_json::Value;

use crate::Folder;
use crate::running::{Running, socket};

const VERIFY: &str =
    "ring verify --params s/ring.pub --prl s/prl.bin --format jsonl s/traffic.pcap";

/// Simulates, and holds every verdict and some traces to the truth.
fn agree(simulation: &str, policy: &str) -> (Folder, Vec<Value>) {
    let folder = Folder::new();
    folder
        .run(&format!("simulate --scheme ring --out s --faults 0.1 --seed 3 {simulation}"))
        .assert(0, "for tests only");
    let truth = String::from_utf8(folder.read("s/truth.jsonl")).unwrap();
    let truth: Vec<Value> = truth.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let run = folder.run(&format!("{VERIFY} {policy}"));
    let verdicts = run.column("verdict");
    assert_eq!(run.status, 1);
    assert_eq!(
        verdicts,
        truth.iter().map(|it| it["verdict"].as_str().unwrap()).collect::<Vec<_>>()
    );
    assert_eq!(verdicts.iter().collect::<BTreeSet<_>>().len(), 5);

    let first = |verdict| truth.iter().find(|it| it["verdict"] == verdict).unwrap();
    let mut traced = 0;
    for row in truth
        .iter()
        .step_by(truth.len() / 5)
        .chain(["bad_signature", "revoked", "stale"].map(first))
    {
        let trace = folder.run(&format!(
            "ring trace --lea s/lea --trc s/trc --item {} s/traffic.pcap",
            row["item"]
        ));
        if row["verdict"] == "bad_signature" {
            trace.assert(1, "does not verify");
        } else {
            assert_eq!(trace.out.trim(), row["vehicle"]);
            traced += 1;
        }
    }
    for authority in ["lea", "trc"] {
        assert_eq!(
            folder.run(&format!("ring log s/{authority} --format jsonl")).rows().len(),
            traced
        );
    }
    (folder, run.rows())
}

#[test]
fn fifty_vehicles_with_faults() {
    let (folder, rows) = agree("--vehicles 50 --seconds 5 --ring-size 3", "");
    assert!(rows.iter().all(|row| row["ring_size"] == 3));
    // They pass roadside units, and get new rings there.
    assert!(rows.iter().map(|row| row["ring"].to_string()).collect::<BTreeSet<_>>().len() > 50);

    let trace = |lea: &str, trc: &str| {
        folder.run(&format!("ring trace --lea {lea} --trc {trc} --item 1 s/traffic.pcap"))
    };
    trace("s/trc", "s/trc").assert(2, "is not law enforcement's store");
    trace("s/lea", "s/lea").assert(2, "is not a regulation centre's store");
    folder.run("ring init other").assert(0, "");
    trace("other/lea", "s/trc").assert(2, "different systems");
    assert!(!folder.read("s/lea/lea.db").windows(8).any(|it| it == b"vehicle-"));

    let capture = folder.read("s/traffic.pcap");
    folder.run("simulate --scheme ring --out s").assert(2, "--force");
    assert_eq!(folder.read("s/traffic.pcap"), capture);
    folder.run("ring trc prl other/trc --out s/prl.bin").assert(0, "");
    folder.run(VERIFY).assert(2, "the revocation list does not verify");
    folder.run("verify s/traffic.pcap --format table").assert(1, "wayseal ring verify");
}

#[test]
fn profile_h_on_bn254_and_a_turn_of_the_epoch() {
    let (folder, _) = agree("--vehicles 4 --seconds 2 --profile h --curve bn254", "--accept-h");
    folder.run(VERIFY).assert(1, "--accept-h takes it");
    folder
        .run("ring trc share s/trc --item 1 --out share s/traffic.pcap")
        .assert(2, "law enforcement alone has a share");
    agree("--vehicles 5 --seconds 3 --start 2026-06-01T23:59:58Z", "");
}

#[test]
fn shares_are_released_alone_and_inspect_knows_every_file() {
    let folder = Folder::new();
    let run = |arguments: &str| folder.run(&format!("ring {arguments}"));
    let at_noon = |arguments: &str| run(&format!("{arguments} --at 2026-06-01T12:00:00Z"));
    run("trc init trc").assert(0, "");
    run("trc issue trc --vehicle a --out a.key").assert(2, "has not yet accepted");
    ["lea", "rival"]
        .iter()
        .for_each(|name| run(&format!("lea init {name} trc/offer")).assert(0, ""));
    run("trc accept trc lea/ring.pub").assert(0, "");
    run("trc accept trc rival/ring.pub").assert(2, "open offer");
    at_noon("trc issue-rsu trc --name u --out u.key").assert(0, "");
    folder.write("old.bin", folder.read("trc/prl.bin"));
    for car in ["a", "b"] {
        at_noon(&format!("trc issue trc --vehicle {car} --out {car}.key --pseudonyms 1"))
            .assert(0, "");
    }
    for (car, status, says) in [("b", 1, "newest"), ("a", 1, "newest"), ("b", 0, "ring of 2")] {
        at_noon(&format!("vehicle request --key {car}.key --rsu u --out request")).assert(0, "");
        at_noon("rsu --key u.key --prl trc/prl.bin --out answer request").assert(0, "");
        at_noon(&format!("vehicle accept --key {car}.key answer")).assert(status, says);
    }
    folder.write("copy.key", folder.read("b.key"));
    at_noon("vehicle request --key copy.key --rsu u --out other")
        .assert(2, "copy.key.state is missing");
    at_noon("vehicle sign --key a.key root.oer").assert(1, "no current ring");
    at_noon("vehicle request --key b.key --rsu u --out request").assert(1, "no pseudonym is left");
    folder.write("m.hex", at_noon("vehicle sign --key b.key root.oer").out);
    ["lea", "trc"].iter().for_each(|name| {
        run(&format!("{name} share {name} --out {name}.share m.hex")).assert(0, "")
    });
    let pid =
        run("combine --params lea/ring.pub --lea-share lea.share --trc-share trc.share m.hex").out;
    let row = &run("verify --params lea/ring.pub --format jsonl m.hex").rows()[0];
    assert!(
        row["ring"].as_array().unwrap().contains(&pid.trim().into())
            && row["warnings"][0] == "no_clock"
    );
    run("trc trace trc --share trc.share m.hex").assert(1, "the tracing share does not verify");

    at_noon("trc revoke trc --vehicle b").assert(0, "");
    at_noon("trc issue trc --vehicle b --out new.key").assert(1, "is revoked");
    at_noon("rsu --key u.key --prl trc/prl.bin --out answer request").assert(1, "is revoked");
    at_noon("rsu --key u.key --prl old.bin --out answer request")
        .assert(1, "list 0 is older than list 1");
    for (name, kind, is_secret) in [
        ("trc/trc.db", "ring_trc_store", true),
        ("lea/lea.db", "ring_lea_store", true),
        ("trc/offer", "ring_offer", false),
        ("lea/ring.pub", "ring_parameters", false),
        ("trc/prl.bin", "ring_revocation_list", false),
        ("b.key", "ring_vehicle_keys", true),
        ("b.key.state", "state", true),
        ("u.key", "ring_roadside_keys", true),
        ("request", "ring_request", false),
        ("answer", "ring_answer", false),
        ("lea.share", "ring_tracing_share", true),
    ] {
        folder.inspect(name, kind, is_secret);
    }
}

#[test]
fn nothing_is_valid_without_a_current_list() {
    let folder = Folder::new();
    let run = |arguments: &str| folder.run(&format!("ring {arguments}"));
    run("init fresh").assert(0, "");
    assert!(folder.has("fresh/prl.bin") && folder.has("fresh/trc/prl.bin"));

    folder.run("simulate --scheme ring --out s --vehicles 2 --seconds 1 --seed 1").assert(0, "");
    let verify = |options: &str| run(&format!("verify --params {options} s/traffic.pcap"));
    verify("s/ring.pub").assert(0, "valid");
    verify("s/ring.pub --at message").assert(0, "no_clock");
    folder.write("alone.pub", folder.read("s/ring.pub"));
    verify("alone.pub").assert(1, "revocation_unknown");
    verify("alone.pub --no-prl").assert(0, "crl_missing");
    run("trc prl s/trc --out old.bin --at 2026-05-30T00:00:00Z").assert(0, "");
    verify("s/ring.pub --prl old.bin").assert(1, "the list has expired");

    run("trc revoke s/trc --vehicle vehicle-0001 --out copy.bin --at 2026-06-01T12:00:00Z")
        .assert(0, "");
    verify("s/ring.pub").assert(1, "revoked");
    assert!(
        ["s/trc/prl.bin", "copy.bin"].iter().all(|it| folder.read(it) == folder.read("s/prl.bin"))
    );

    run("trace --lea s/lea --trc s/trc --item 1 --at 2001-01-01T00:00:00Z s/traffic.pcap")
        .assert(0, "");
    for authority in ["lea", "trc"] {
        assert!(
            run(&format!("log s/{authority} --format jsonl")).column("time")[0].as_str() > "2026"
        );
    }
}

#[test]
fn live_messages_meet_replay_history_and_a_new_list() {
    let folder = Folder::new();
    let steps = "wayseal ring init r && wayseal ring trc issue-rsu r/trc --name u --out u.key &&
        for car in a b; do wayseal ring trc issue r/trc --vehicle $car --out $car.key; done &&
        for car in a b a; do
            wayseal ring vehicle request --key $car.key --rsu u --out request &&
            wayseal ring rsu --key u.key --prl r/prl.bin --out answer request
        done && wayseal ring vehicle accept --key a.key answer";
    folder.shell(steps).assert(0, "Drew a ring");
    let signed = || hex::decode(folder.run("ring vehicle sign --key a.key root.oer").out.trim());
    let first_list = folder.read("r/prl.bin");

    let arguments = "--params r/ring.pub --format jsonl udp://127.0.0.1:0 udp://localhost:0";
    let mut verifier = Running::start(&folder, &format!("ring verify {arguments}"));
    let addresses = [verifier.address(), verifier.address()];
    let verdict = |address: usize, message: &[u8]| {
        socket().send_to(message, &addresses[address]).unwrap();
        verifier.row()["verdict"].clone()
    };
    let message = signed().unwrap();
    assert_eq!([verdict(0, &message), verdict(1, &message)], ["valid", "replay"]);
    folder.write("begins-as-spdu", [3, 0x81, 0, 0x40, 3, 0x80, 1, 0]);
    let around_spdu = folder.run("ring vehicle sign --key a.key begins-as-spdu").out;
    assert_eq!(verdict(0, &hex::decode(around_spdu.trim()).unwrap()), "valid");

    folder.run("ring trc revoke r/trc --vehicle a").assert(0, "");
    folder.run("ring trc prl r/trc --out r/prl.bin").assert(0, "");
    verifier.says("reloaded r/prl.bin");
    assert_eq!(verdict(0, &signed().unwrap()), "revoked");
    folder.write("r/prl.bin", first_list);
    verifier.signal("HUP");
    verifier.says("not reloaded");
    assert_eq!(verdict(0, &signed().unwrap()), "revoked");
    assert_eq!(verifier.interrupt().0, 1);
}
