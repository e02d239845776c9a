//! What `wayseal sign` puts into a header, and where its messages come from and go.

use serde_json::Value;
use wayseal_testkit::asn;

use crate::Folder;
use crate::running::Running;

const TRUST: &str = "--trust p/root.oer --certs p/certs";

fn with_stations() -> Folder {
    let folder = Folder::new();
    folder.write("payload", "hello");
    for step in ["init p", "provision p --vehicle car", "provision p --vehicle unit --application"]
    {
        folder.run(&format!("pki {step}")).assert(0, "");
    }
    folder
}

#[test]
fn the_header_has_an_expiry_and_an_elevation_and_drops_nothing_in_silence() {
    let folder = with_stations();
    for (location, elevation) in [("48,11", 4096), ("48,11,520.3", 9299), ("-1,-2,-409.5", 1)] {
        let run = folder.run(&format!(
            "sign --wallet p/wallets/unit.wallet --expires 2h --location {location} --out m payload"
        ));
        assert_eq!((run.status, &*run.err), (0, ""));
        let spdu: asn::Ieee1609Dot2Data = rasn::coer::decode(&folder.read("m")).unwrap();
        let asn::Ieee1609Dot2Content::SignedData(signed) = spdu.content else { panic!() };
        let header = signed.tbs_data.header_info;
        assert_eq!(
            header.expiry_time.unwrap().0 - header.generation_time.unwrap().0,
            7_200_000_000
        );
        assert_eq!(header.generation_location.unwrap().elevation.0, elevation);
    }
    let sign = "sign --wallet p/wallets/car.wallet --out m payload";
    folder.run(&format!("{sign} --location 48,11,7000")).assert(2, "6143.9");
    folder.run(&format!("{sign} --location 48,11")).assert(0, "--location is left out");
    folder.run(&format!("{sign} --expires 1m")).assert(0, "may object to --expires");
}

#[test]
fn a_capture_is_signed_again_in_order_and_at_its_own_pace() {
    let folder = with_stations();
    folder.run("simulate --out sim --vehicles 3 --seconds 40 --fault unsigned --fault encrypted --seed 1").assert(0, "");
    let sign = "sign --capture sim/traffic.pcap --format pcap --out again";
    folder.run(&format!("{sign} --wallet p/wallets/car.wallet")).assert(2, "--psid");
    assert!(!folder.has("again"));
    folder.run("pki provision p --vehicle all --permit 32 --permit 130 --permit 0x204097 --lifetime 1h").assert(0, "");
    folder.run(&format!("{sign} --wallet p/wallets/all.wallet")).assert(0, "left out 60 frames");
    let rows = |name| folder.run(&format!("verify {TRUST} --format jsonl --payload {name}")).rows();
    let mut original = rows("sim/traffic.pcap");
    original.retain(|row| row["verdict"] != "encrypted");
    let again = rows("again");
    let column =
        |rows: &[Value], field: &str| Vec::from_iter(rows.iter().map(|row| row[field].clone()));
    assert!(again.len() == 1580 && again.iter().all(|row| row["verdict"] == "valid"));
    assert_eq!(column(&again, "message"), column(&original, "message"));
    assert_eq!(column(&again, "latitude"), column(&original, "latitude"));
    let time = |row: &Value| row["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time(&again[1579]).duration_since(time(&again[0])).as_secs(), 39);

    folder.run(&format!("{sign} --wallet p/wallets/unit.wallet --psid 130")).assert(0, "");
    assert_eq!(rows("again").len(), 400);
    folder
        .run(&format!("{sign} --wallet p/wallets/unit.wallet --psid 131"))
        .assert(2, "no payload");
}

#[test]
fn messages_go_to_a_socket() {
    let folder = with_stations();
    let verifier = Running::verifier(&folder, &format!("{TRUST} udp://127.0.0.1:0"));
    let address = verifier.address();
    for option in ["--send", "--out"] {
        let run = folder.run(&format!("sign --wallet p/wallets/car.wallet {option} udp://{address} --interval 5 payload payload"));
        assert_eq!((run.status, &*run.out), (0, ""));
        assert_eq!(verifier.verdicts(2), ["valid"; 2]);
    }
}
