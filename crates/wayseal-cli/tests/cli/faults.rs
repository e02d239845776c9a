//! Chosen faults: what the simulator plants is what a receiver finds.

use std::collections::BTreeSet;

use serde_json::Value;
use wayseal::Verdict;
use wayseal_verify::findings::Finding;

use crate::Folder;

fn truth(folder: &Folder, name: &str) -> Vec<Value> {
    folder.shell(&format!("cat {name}/truth.jsonl")).rows()
}

/// The rows of the traffic in `sim`, under the trust files in `trust`.
#[track_caller]
fn verify(folder: &Folder, trust: &str) -> Vec<Value> {
    let files = format!("--trust {trust}/root.oer --certs {trust}/certs --crl {trust}/crl.oer");
    let rows = folder.run(&format!("verify {files} --format jsonl sim/traffic.pcap")).rows();
    let truth = truth(folder, "sim");
    assert_eq!(rows.len(), truth.len());
    for (row, truth) in rows.iter().zip(truth) {
        assert!(["verdict", "findings"].iter().all(|it| row[it] == truth[it]), "{row}\n{truth}");
    }
    rows
}

fn all_of(rows: &[Value], field: &str) -> BTreeSet<String> {
    let values = rows
        .iter()
        .flat_map(|row| row[field].as_array().cloned().unwrap_or(vec![row[field].clone()]));
    values.filter_map(|it| it.as_str().map(Into::into)).collect()
}

#[test]
fn every_verdict_and_finding_can_be_planted() {
    // The second start lies just before the end of a week.
    for (options, messages) in [
        ("us", &["BSM", "MAP", "SPaT"][..]),
        ("eu --start 2026-06-02T08:59:57Z", &["CAM", "DENM", "MAPEM", "SPATEM"]),
        ("eu --curve brainpool", &["CAM", "DENM", "MAPEM", "SPATEM"]),
    ] {
        let folder = Folder::new();
        folder.run(&format!("simulate --out sim --vehicles 3 --seconds 4 --fault all --faults 0.5 --seed 2 --profile {options}")).assert(0, "");
        let mut rows = verify(&folder, "sim");
        assert_eq!(
            all_of(&rows, "verdict"),
            Verdict::ALL.iter().map(|it| it.name().into()).collect()
        );
        assert_eq!(
            all_of(&rows, "findings"),
            Finding::ALL.iter().map(|it| it.name().into()).collect()
        );
        rows.retain(|row| row["verdict"] == "valid");
        assert_eq!(Vec::from_iter(all_of(&rows, "message")), messages);
    }
}

#[test]
fn each_fault_stands_alone_from_the_first_frame() {
    for fault in wayseal_sim::Fault::ALL.iter().map(|it| it.name()) {
        let folder = Folder::new();
        folder
            .run(&format!(
                "simulate --out sim --vehicles 1 --seconds 1 --fault {fault} --faults 1 --seed 3"
            ))
            .assert(0, "");
        let rows = verify(&folder, "sim");
        let has_it = |row: &&Value| {
            row["verdict"] == fault || row["findings"].as_array().unwrap().contains(&fault.into())
        };
        assert_eq!(rows.iter().filter(has_it).count(), 10, "{fault}");
    }
    Folder::new().run("simulate --out sim --fault late").assert(2, "id_outlives_pseudonym");
}

#[test]
fn a_given_pki_serves_again_and_again_and_no_seed_reaches_its_keys() {
    for profile in ["us", "eu"] {
        let folder = Folder::new();
        folder.run(&format!("pki init p --profile {profile}")).assert(0, "");
        let runs = [(); 2].map(|()| {
            folder
                .run("simulate --out sim --pki p --vehicles 2 --seconds 2 --fault all --seed 1")
                .assert(0, "");
            verify(&folder, "p")
        });
        let [first, second] =
            runs.each_ref().map(|rows| Vec::from_iter(rows.iter().map(|it| &it["verdict"])));
        assert_eq!(first, second);
        assert!(all_of(&runs[0], "signer").is_disjoint(&all_of(&runs[1], "signer")));
    }
}

#[test]
#[ignore = "needs tshark"]
fn tshark_and_rasn_read_the_roadsides_messages() {
    let folder = Folder::new();
    folder
        .run("simulate --out sim --profile eu --roadside --vehicles 1 --seconds 1 --seed 1")
        .assert(0, "");
    let count = |filter| {
        folder.shell(&format!("tshark -r sim/traffic.pcap -Y '{filter}'")).out.lines().count()
    };
    let filters =
        ["its.messageID == 1", "its.messageID == 4", "its.messageID == 5", "_ws.malformed"];
    assert_eq!(filters.map(count), [1, 10, 1, 0]);
    let items = folder.run("inspect --format json sim/traffic.pcap").json();
    assert!(
        items["items"].as_array().unwrap().iter().all(|it| it["message"]["fields"].is_object())
    );
}
