use serde_json::json;
use wayseal_testkit::{Draft, Pki, RForm, encode};

use crate::Folder;

#[test]
fn a_message_shows_its_application_time_signer_and_chain() {
    let folder = Folder::new();
    let pki = Pki::default();
    let text = folder.run("inspect --certs ca.oer traffic.pcap");
    for expected in [
        "application: BSM",
        "generation time: 2026-06-01T12:00:00Z",
        "name ca.example",
        "status missing",
    ] {
        text.assert(0, expected);
    }
    let items = &folder.run("inspect --format json --certs ca.oer traffic.pcap").json()["items"];
    let vehicle = pki.vehicle(0);
    let certificate = &items[0]["certificates"][0];
    assert_eq!(
        (items.as_array().unwrap().len(), &items[0]["signer"]),
        (30, &json!(hex::encode(vehicle.id())))
    );
    let mut key = encode(&vehicle.key.point_256(RForm::Compressed));
    key[0] &= 3;
    assert_eq!(
        (&certificate["type"], &certificate["public_key"]),
        (&json!("implicit"), &json!(hex::encode(key)))
    );
    assert_eq!(certificate["chain"][1]["hashed_id8"], hex::encode(pki.root.id()));
}

#[test]
fn certificates_are_checked_against_issuers_anywhere_in_the_file() {
    let folder = Folder::new();
    let pki = Pki::default();
    let forged = pki.root.impostor().issue(Draft::authority("forged"));
    folder.write("all.oer", [pki.ca.bytes, forged.bytes, pki.root.bytes].concat());
    let items = &folder.run("inspect --format json all.oer").json()["items"];
    assert_eq!(
        [0, 1, 2].map(|i| items[i]["issuer_signature"].as_str().unwrap()),
        ["valid", "invalid", "valid"]
    );
}

#[test]
fn names_stay_text_in_a_terminal() {
    let folder = Folder::new();
    let name = "é\x1b]0;x\x07\nissuer signature: valid\u{202e}\u{9b}";
    folder.write("odd.oer", Draft::authority(name).self_signed().bytes);
    folder
        .run("inspect odd.oer")
        .assert(0, "name: é\\u{1b}]0;x\\u{7}\\nissuer signature: valid\\u{202e}\\u{9b}\n");
    let json = folder.run("inspect --format json odd.oer");
    assert_eq!(json.json()["items"][0]["name"], name);
    assert!(!json.out.contains(['\x1b', '\u{202e}', '\u{9b}']));
}

#[test]
fn bad_input() {
    let folder = Folder::new();
    folder.write("bad.hex", "038100\n038001aa");
    folder.write("note.txt", "hello there");
    folder.run("inspect bad.hex").assert(1, "content: unsecured data");
    folder.run("inspect note.txt").assert(2, "not hex");
    folder.run("inspect missing").assert(2, "missing");
}

#[test]
fn stores_lists_and_the_truth_are_known_too() {
    let folder = crate::Folder::new();
    folder.run("pki init p").assert(0, "");
    folder.run("pki provision p --vehicle v --weeks 1").assert(0, "");
    folder.inspect("p/pki.db", "pki_store", true);
    assert_eq!(folder.inspect("p/wallets/v.wallet", "wallet", true)["held"], 20);
    assert_eq!(
        folder.inspect("p/crl.oer", "binary", false)["items"][0]["revocation_list"]["entries"],
        0
    );
    folder.run("simulate --out s --vehicles 1 --seconds 1 --seed 1").assert(0, "");
    assert_eq!(folder.inspect("s/truth.jsonl", "verdict_rows", false)["verdicts"]["valid"], 10);
}
