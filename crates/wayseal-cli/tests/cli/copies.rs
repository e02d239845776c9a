//! One message that several units hear.

use std::net::UdpSocket;

use wayseal_testkit::framing::bsm_pcap;
use wayseal_testkit::pipeline::{Heard, mixed_traffic};
use wayseal_testkit::{NOW, Pki, SECOND};

use crate::Folder;
use crate::running::{Running, datagram, socket};

fn write_records(folder: &Folder, all: &[Heard]) {
    folder.write("records", String::from_iter(all.iter().map(|it| it.json(0) + "\n")));
}

#[test]
fn no_address_gets_a_message_forwarded_twice() {
    let folder = Folder::new();
    let behind = socket();
    let options = format!(
        "--trust ca.oer --at 2026-06-01T12:00:00Z --forward udp://{} udp://127.0.0.1:0 udp://127.0.0.1:0",
        behind.local_addr().unwrap()
    );
    let verifier = Running::verifier(&folder, &options);
    let ports = [verifier.address(), verifier.address()];
    let vehicle = Pki::default().vehicle(0);
    let [first, second] = [0, 1].map(|tick| vehicle.message(32, NOW + tick).sign());
    for (message, unit, port, verdict) in [
        (&first, 1, 0, "valid"),
        (&first, 2, 0, "copy"),
        (&first, 1, 0, "replay"),
        (&first, 2, 0, "replay"),
        (&first, 3, 0, "copy"),
        (&first, 1, 1, "copy"),
        (&first, 1, 1, "replay"),
        (&second, 3, 1, "valid"),
    ] {
        let unit = UdpSocket::bind(format!("127.0.0.{unit}:0")).unwrap();
        unit.send_to(message, &ports[port]).unwrap();
        let row = verifier.row();
        assert_eq!(row["verdict"], verdict);
        assert_eq!(row["findings"].to_string().contains("replay"), verdict == "replay");
    }
    assert_eq!([datagram(&behind), datagram(&behind)], [first, second]);
}

#[test]
fn recordings_share_a_history_only_when_they_are_forwarded() {
    let folder = Folder::new();
    folder.write("a", bsm_pcap(&[(NOW, Pki::default().vehicle(0).message(32, NOW).sign())]));
    assert_eq!(folder.verify("--format jsonl a a").column("verdict"), ["valid", "valid"]);
    let behind = socket();
    let run = folder
        .verify(&format!("--format jsonl --forward udp://{} a a", behind.local_addr().unwrap()));
    assert_eq!((run.status, run.column("verdict")), (0, vec!["valid".into(), "copy".into()]));
}

#[test]
fn a_file_of_the_pipelines_records_has_their_clock_and_their_units() {
    let folder = Folder::new();
    let traffic = mixed_traffic(&Pki::default(), 4, 8);
    write_records(&folder, &traffic);
    let run = folder.verify("--format jsonl records");
    assert_eq!(run.column("verdict"), Vec::from_iter(traffic.iter().map(|it| it.verdict)));
    let first = &run.rows()[0];
    assert!(first["source"] == "192.0.2.1" && first["received"] == "2026-06-01T12:00:00.000000Z");
}

#[test]
fn each_broadcast_of_a_repeated_message_is_valid_once() {
    let folder = Folder::new();
    let tim = Pki::default().vehicle(0).message(131, NOW).sign();
    for units in [[1, 2, 3], [3, 2, 1], [2, 1, 3]] {
        // The first unit then stops hearing it.
        let hearers = |second| units.into_iter().skip(usize::from(second >= 5));
        let hearings = (0..30).flat_map(|second| hearers(second).map(move |unit| (second, unit)));
        let heard = |(second, unit)| Heard {
            time: NOW + second * SECOND,
            unit,
            spdu: tim.clone(),
            verdict: "",
        };
        let all: Vec<_> = hearings.map(heard).collect();
        write_records(&folder, &all);
        let verdicts = folder.verify("--format jsonl records").column("verdict");
        let mut valid = [0; 30];
        for (heard, verdict) in all.iter().zip(verdicts) {
            assert!(verdict == "valid" || verdict == "copy");
            valid[((heard.time - NOW) / SECOND) as usize] += usize::from(verdict == "valid");
        }
        assert_eq!(valid, [1; 30]);
    }
}

/// The verdicts on one message, which these units hear so many milliseconds after it was signed.
fn verdicts_of(psid: u32, hearings: &[(u64, u8)]) -> Vec<String> {
    let folder = Folder::new();
    let spdu = Pki::default().vehicle(0).message(psid, NOW).sign();
    let heard = |&(millis, unit)| Heard {
        time: NOW + 1000 * millis,
        unit,
        spdu: spdu.clone(),
        verdict: "",
    };
    write_records(&folder, &Vec::from_iter(hearings.iter().map(heard)));
    folder.verify("--format jsonl records").column("verdict")
}

#[test]
fn a_message_that_turns_up_elsewhere_much_later_is_a_replay() {
    assert_eq!(verdicts_of(32, &[(0, 1), (5000, 2), (5001, 3)]), ["valid", "copy", "replay"]);
}

#[test]
fn other_units_cannot_silence_a_repeated_message() {
    for (steady, passing) in [(1, 2), (2, 1)] {
        let hearings = [(0, steady), (30, passing), (1000, steady), (2000, steady)];
        assert_eq!(verdicts_of(131, &hearings), ["valid", "copy", "valid", "valid"]);
    }
    let forged = Vec::from_iter((0..13).map(|second| (1000 * second, second as u8)));
    assert_eq!(verdicts_of(131, &forged).iter().filter(|it| *it == "valid").count(), 3);
}

#[test]
fn what_follows_a_message_is_not_forwarded_and_one_that_is_too_long_stops_no_other() {
    let folder = Folder::new();
    let vehicle = Pki::default().vehicle(0);
    let long = vehicle.message(32, NOW).payload(&[0; 70_000]).sign();
    let short = vehicle.message(32, NOW + 1).sign();
    folder.write("a", format!("{}\n{}0000", hex::encode(long), hex::encode(&short)));
    let behind = socket();
    let run = folder.verify(&format!("--forward udp://{} a", behind.local_addr().unwrap()));
    run.assert(0, "item 1 is too long to forward");
    assert_eq!(datagram(&behind), short);
}

#[test]
fn records_read_the_same_on_lines_in_an_array_or_indented() {
    let folder = Folder::new();
    let spdu = Pki::default().vehicle(0).message(32, NOW).sign();
    let heard = |unit| Heard { time: NOW, unit, spdu: spdu.clone(), verdict: "" }.json(0);
    let lines = [1, 2, 1].map(heard);
    let records = lines.each_ref().map(|it| it.parse::<serde_json::Value>().unwrap());
    let verdicts = |text: String| {
        folder.write("dump", text);
        folder.run("verify --trust ca.oer --format jsonl dump").column("verdict")
    };
    for text in [
        lines.join("\n"),
        format!("[\n{}\n]", lines.join(",\n")),
        serde_json::to_string(&records).unwrap(),
        serde_json::to_string_pretty(&records).unwrap(),
        format!("{:#}", serde_json::json!({ "records": records })),
        records.each_ref().map(|it| format!("{it:#}")).join("\n"),
    ] {
        assert_eq!(verdicts(text), ["valid", "copy", "replay"]);
    }
    let damaged = lines[1].replacen(':', "::", 1);
    assert_eq!(verdicts([&lines[0], &damaged[..]].join("\n")), ["valid", "malformed"]);
}
