//! Other people's captures and certificates, beside the results recorded for them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use wayseal::{Capacity, Reason, Receiver};
use wayseal_capture::{Body, Reader};
use wayseal_testkit::reference_data;

use crate::run;

fn expectations(folder: &Path) -> serde_json::Map<String, Value> {
    serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap()
}

fn counts(values: impl Iterator<Item = String>) -> Value {
    let mut counts = BTreeMap::<String, u64>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    json!(counts)
}

fn needed(entry: &Value, option: &str) -> String {
    let files = entry["certificates_needed"].as_array().into_iter().flatten();
    files.map(|file| format!("{option} {} ", file.as_str().unwrap())).collect()
}

#[test]
fn real_captures_give_the_recorded_signature_counts() {
    let Some(corpus) = reference_data("real captures").map(|folder| folder.join("corpus")) else {
        return;
    };
    let mut checked = 0;
    for (file, entry) in expectations(&corpus) {
        let expected = &entry["expected"];
        if expected["signed"].is_null() || file.contains("certs/") || file.ends_with("ca-chain.hex")
        {
            continue;
        }
        for backend in backends() {
            let rows = run(
                &corpus,
                &format!(
                    "verify --format jsonl --backend {backend} {}{file}",
                    needed(&entry, "--certs")
                ),
            )
            .rows();
            assert_eq!(rows.len(), expected["items"], "{file}");
            let signed: Vec<_> = rows.iter().filter(|row| !row["psid"].is_null()).collect();
            assert_eq!(signed.len(), expected["signed"], "{file}");
            assert!(
                rows.iter()
                    .all(|row| row["verdict"] != "malformed" && row["verdict"] != "unsupported"),
                "{file}"
            );
            if !signed.is_empty() {
                let judged = |row: &&Value| {
                    if row["signature"] == "valid" {
                        "valid"
                    } else {
                        row["verdict"].as_str().unwrap()
                    }
                    .into()
                };
                assert_eq!(counts(signed.iter().map(judged)), expected["verdicts"], "{file}");
                assert_eq!(
                    counts(signed.iter().map(|row| row["psid"].to_string())),
                    expected["psid"],
                    "{file}"
                );
            }
        }
        checked += 1;
    }
    assert!(checked >= 20, "{checked}");
}

#[test]
fn real_traffic_is_valid_under_its_authorities() {
    let Some(corpus) = reference_data("real chains").map(|folder| folder.join("corpus")) else {
        return;
    };
    for (trust, file, count) in [
        ("us/certs/iss-test-pca-2017.oer", "us/bsm-2017-implicit-stream.coer", 71),
        ("us/certs/iss-preprod-chain.hex", "us/spat-map-2026-iss-preprod.hex", 2),
        ("us/certs/iss-production-root.oer", "us/iss-production-root-crl.oer", 1),
        ("us/certs/penta-chain.hex", "us/penta-signed-all-r-forms.hex", 5),
        ("scms/bluetech/ca-chain.hex", "scms/bluetech/signed-messages.hex", 4),
        ("eu/certs/tlm-level2.oer", "eu/ectl-level2-2025.oer", 1),
    ] {
        // Only the root is an anchor where there is one, so that the whole chain is judged.
        let all = certificates(&corpus.join(trust));
        let root = all
            .iter()
            .find(|it| wayseal::wire::Certificate::parse(it).unwrap().issuer().id().is_none());
        let anchor = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&anchor, root.unwrap_or(&all[0])).unwrap();
        let run = run(
            &corpus,
            &format!(
                "verify --format jsonl --trust {} --certs {trust} {file}",
                anchor.path().display()
            ),
        );

        let mut expected = vec!["valid"; count];
        if file.contains("bluetech") {
            // One BSM is there twice: with its certificate, and by digest.
            expected[3] = "replay";
        }
        assert_eq!(run.column("verdict"), expected, "{}", run.out);
    }
}

fn certificates(path: &Path) -> Vec<Vec<u8>> {
    let mut reader = Reader::new(std::fs::File::open(path).unwrap()).unwrap();
    let next = || match reader.next_frame().unwrap()?.body {
        Body::Certificate(bytes) => Some(bytes.to_vec()),
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn real_certificates_have_the_recorded_ids_keys_and_signatures() {
    let Some(corpus) = reference_data("real certificates").map(|folder| folder.join("corpus"))
    else {
        return;
    };
    let mut checked = 0;
    for (file, entry) in expectations(&corpus) {
        let Some(expected) =
            entry["expected"]["certificates"].as_object().filter(|_| !file.contains("ectl"))
        else {
            continue;
        };
        let shown =
            run(&corpus, &format!("inspect --format json {}{file}", needed(&entry, "--certs")))
                .json();
        let items = shown["items"].as_array().unwrap();
        let all: Vec<_> = items
            .iter()
            .chain(items.iter().filter_map(|item| item["certificates"].as_array()).flatten())
            .collect();
        for (id, expected) in expected {
            let ours = all
                .iter()
                .find(|it| it["hashed_id8"] == *id)
                .unwrap_or_else(|| panic!("{file}: {id}"));
            assert_eq!(
                (&ours["public_key"], &ours["issuer"]),
                (&expected["public_key"], &expected["issuer"]),
                "{file}: {id}"
            );
            let signature = match expected["status"].as_str().unwrap() {
                _ if expected["type"] == "implicit" => Value::Null,
                "valid" => json!("valid"),
                "unknown_issuer" => json!("unchecked"),
                _ => json!("invalid"),
            };
            assert_eq!(ours["issuer_signature"], signature, "{file}: {id}");
            checked += 1;
        }
    }
    assert!(checked >= 140, "{checked}");
}

/// Certificates of the ETSI test suite whose signatures hold, but which exceed their issuers.
const EXCEED_THEIR_ISSUERS: [(&str, &[&str]); 3] = [
    // CERT_IUT_C3_AA only touches a corner of its root's rectangle.
    ("region", &["b0bbd1b47a07de55"]),
    // The tickets C, D and E have the CAM SSP 01ffff under the range 01fffc/ff0003.
    (
        "SSP for PSID 36",
        &[
            "f2769432f8d78c65",
            "4a44cb7b370d1ded",
            "8cbd825c4878a259",
            "3b184df73dec27bb",
            "d43105ad7282628f",
            "228fad8bfcca5aac",
        ],
    ),
    // The suite's cases of invalid behaviour, named _BI_.
    (
        "SSP",
        &[
            "52a10d957af0c19e",
            "dd8cd5319b35c393",
            "4c6c4d21ba48374d",
            "d1c9be4f8e543de0",
            "a44f571ceeaf9a6f",
        ],
    ),
];

#[test]
fn every_undisputed_real_chain_passes() {
    let Some(corpus) = reference_data("chain rules").map(|folder| folder.join("corpus")) else {
        return;
    };
    let mut passed = 0;
    let mut failures = Vec::new();
    for (file, entry) in expectations(&corpus)
        .iter()
        .filter(|(file, _)| file.contains("certs/") || file.ends_with("ca-chain.hex"))
    {
        let mut receiver = Receiver::new(Capacity::default()).unwrap();
        let add =
            |bytes: &Vec<u8>| match wayseal::wire::Certificate::parse(bytes).unwrap().issuer().id()
            {
                None => receiver.add_anchor(bytes).unwrap(),
                Some(_) => receiver.add_certificate(bytes).unwrap(),
            };
        let ids: Vec<_> = certificates(&corpus.join(file)).iter().map(add).collect();
        let is_disputed = |id: wayseal::HashedId8| {
            entry["expected"]["certificates"][id.to_string()]["status"] != "valid"
        };
        for id in ids {
            let excess = |id: wayseal::HashedId8| {
                EXCEED_THEIR_ISSUERS.iter().find(|(_, ids)| ids.contains(&&*id.to_string()))
            };
            match receiver.check_chain(id) {
                Ok(()) if excess(id).is_some() => failures.push(format!("{file}: {id} passes")),
                Err(Reason::BadCertificate { id, fault })
                    if excess(id).is_some_and(|(what, _)| fault.to_string().contains(what)) => {}
                Ok(()) => passed += 1,
                Err(Reason::BadCertificate { id, .. }) if is_disputed(id) => {}
                Err(Reason::UnknownIssuer { .. }) if is_disputed(id) => {}
                Err(reason) => failures.push(format!("{file}: {reason}")),
            }
        }
    }
    assert!(failures.is_empty() && passed >= 80, "{passed} passed; {failures:#?}");
}

#[test]
fn independent_cases_give_their_verdicts() {
    let Some(cases) = reference_data("independent cases").map(|folder| folder.join("cases")) else {
        return;
    };
    let verify = |file: &str, backend: &str| {
        let region = &file[..2];
        run(
            &cases,
            &format!(
                "verify --trust {region}/root.oer --certs {region}/ca.oer --format jsonl --backend {backend} {file}"
            ),
        )
    };
    for backend in backends() {
        for (file, frames) in expectations(&cases) {
            let rows = verify(&file, backend).rows();
            let frames = frames.as_array().unwrap();
            assert_eq!(rows.len(), frames.len());
            for (row, frame) in rows.iter().zip(frames) {
                assert!(
                    frame["verdict"].as_array().unwrap().contains(&row["verdict"]),
                    "{frame}: {row}"
                );
            }
        }
        for file in
            ["udp.pcap", "windows.txt", "wsmp-radiotap.pcap", "wsmp-sll.pcap", "wsmp.pcapng.gz"]
        {
            let run = verify(&format!("us/{file}"), backend);
            assert_eq!(
                (run.status, run.column("verdict")),
                (0, vec!["valid".to_string(); 30]),
                "{file}"
            );
        }
    }
}

/// Each case has the arguments of `verify`, and the verdicts that each row may have.
fn follow_cases(folder: &Path, is_chosen: impl Fn(&str) -> bool) -> usize {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let chosen: Vec<_> =
        cases.iter().filter(|it| is_chosen(it["folder"].as_str().unwrap())).collect();
    for case in &chosen {
        let arguments = format!("verify --format jsonl {}", case["verify"].as_str().unwrap());
        let run = run(&folder.join(case["folder"].as_str().unwrap()), &arguments);
        let expected = case["rows"].as_array().unwrap();
        let allows =
            |choices: &Value, name: &str| choices.as_array().unwrap().contains(&name.into());
        if run.status == 2 && expected.iter().all(|choices| allows(choices, "refused")) {
            continue;
        }
        assert_eq!(run.rows().len(), expected.len(), "{case}: {}", run.err);
        for (row, choices) in run.rows().iter().zip(expected) {
            let verdict = row["verdict"].as_str().unwrap();
            let is_warned =
                row["warnings"] != json!([]) && allows(choices, &format!("{verdict}+warning"));
            assert!(allows(choices, verdict) || is_warned, "{case}: {row}");
        }
    }
    chosen.len()
}

#[test]
fn the_rules_of_the_standards_hold() {
    let Some(data) = reference_data("rule cases") else { return };
    assert!(follow_cases(&data.join("cases/rules"), |_| true) >= 25);
    assert!(follow_cases(&data.join("cases/payloads"), |_| true) >= 6);
}

#[test]
fn messages_are_found_wherever_they_lie() {
    let Some(data) = reference_data("forms and field cases") else { return };
    assert!(follow_cases(&data.join("cases/forms"), |_| true) >= 15);
    assert!(follow_cases(&data.join("cases/field"), |name| name != "can") >= 7);
}

#[test]
fn a_vendors_list_revokes_under_its_whole_chain_as_anchors() {
    let Some(data) = reference_data("a vendor's list") else { return };
    let arguments = "verify --trust ca-chain.hex --crl linkage-crl.oer signed-messages.hex";
    run(&data.join("corpus/scms/bluetech"), arguments).assert(1, "revoked");
}

/// The values of `--backend` that this processor has.
fn backends() -> impl Iterator<Item = &'static str> {
    wayseal::ec::Backend::all().map(|backend| backend.name().trim_start_matches("avx512-"))
}
