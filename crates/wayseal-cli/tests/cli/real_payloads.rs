//! The payloads of other people's captures, and what the checks say about them.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use wayseal_testkit::reference_data;

use crate::run;

#[test]
fn rows_agree_with_an_independent_decoder_and_flag_only_known_faults() {
    let Some(corpus) = reference_data("real payloads").map(|it| it.join("corpus")) else { return };
    let expected: Map<_, _> =
        serde_json::from_slice(&std::fs::read(corpus.join("payloads.json")).unwrap()).unwrap();
    let mut found = BTreeMap::<String, u64>::new();
    for (file, messages) in &expected {
        let rows = run(&corpus, &format!("verify --format jsonl {file}")).rows();
        let units = |degrees: &Value| degrees.as_f64().map(|it| (it * 1e7).round() as i64);
        let fields = |row: &Value| {
            json!([
                row["message"],
                row["station"],
                units(&row["latitude"]),
                units(&row["longitude"])
            ])
        };
        let signed = rows.iter().filter(|row| !row["psid"].is_null());
        assert_eq!(signed.map(fields).collect::<Value>(), *messages, "{file}");
        for finding in rows.iter().flat_map(|row| row["findings"].as_array().unwrap()) {
            *found.entry(format!("{file} {}", finding.as_str().unwrap())).or_default() += 1;
        }
    }
    let known = json!({
        // The sender's clock was never set, and counts from 2004.
        "eu/cam-2018-gn-version0-ethernet.pcapng outside_validity": 37,
        "eu/cam-2018-gn-version0-ethernet.pcapng stale": 37,
        // The capture's clock and the car's are 18.7 s apart.
        "eu/cam-2024-vehicle-ethernet.pcapng stale": 9,
        // These DENMs have no location in their headers, as tshark shows too.
        "eu/denm-2019-ethernet.pcapng wrong_header": 36,
        // One ID comes back the next day, a kilometre away and under another certificate.
        "us/obu-log-2018-bsm-tim.bin.gz id_outlives_pseudonym": 105,
        // A TIM is sent two weeks after its expiry time.
        "us/obu-log-2018-bsm-tim.bin.gz stale": 9,
    });
    assert_eq!(json!(found), known);
}

#[test]
fn unsigned_frames_are_read_too() {
    let Some(corpus) = reference_data("unsigned payloads").map(|it| it.join("corpus")) else {
        return;
    };
    let files = "eu/cam-2019-unsecured-ethernet.pcapng us/wsmp-v3-spat-no-1609dot2-header.hex";
    let run = run(&corpus, &format!("verify --format jsonl {files}"));
    assert_eq!(run.column("message"), [&["CAM"; 10][..], &["SPaT"]].concat());
    assert!(run.rows().iter().all(|row| row["station"].is_u64() && row["findings"] == json!([])));
}

#[test]
fn real_trust_files_load_and_show() {
    let Some(corpus) = reference_data("real trust files").map(|it| it.join("corpus")) else {
        return;
    };
    let vendor = corpus.join("scms/bluetech");
    let arguments =
        "--trust root.oer --certs local-chain-file.oer --crl linkage-crl.oer signed-messages.hex";
    let verdicts = run(&vendor, &format!("verify --format jsonl {arguments}")).column("verdict");
    assert_eq!(verdicts, ["valid", "valid", "revoked", "revoked"]);
    run(&vendor, "inspect local-chain-file.oer").assert(0, "name: pca.scms.co.kr");
    run(&vendor, "inspect linkage-crl.oer").assert(0, "seed 6c7f04ae976b10907120eefccb37ac5d");
    run(&corpus, "inspect scms/openscms/composite-crl-file.dat").assert(0, "revocation list:");
    for says in
        ["next update: 2025-07-16T21:59:58Z", "name: 1_EU-ROOT-CA_L2", "add: distribution centre"]
    {
        run(&corpus, "inspect eu/ectl-level2-2025.oer").assert(0, says);
    }
}
