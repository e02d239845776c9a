//! Annotated copies, read by a `Reader` and by tshark.

use std::io::{Cursor, ErrorKind};
use std::process::Command;

use wayseal_capture::Annotator;
use wayseal_testkit::framing::{WSMP, ethernet, wsmp};

use crate::build::*;
use crate::{contents, messages, times};

const COMMENTS: [&str; 7] = [
    "wayseal: valid",
    "wayseal: malformed; reason: a bad block",
    "wayseal: unknown_issuer; findings: stale replay; reason: no issuer; none at all",
    "wayseal: valid; findings: future",
    "wayseal: unsigned",
    "wayseal: valid",
    "wayseal: malformed",
];

/// A pcapng with two sections, a pcap, and a log.
fn inputs() -> [Vec<u8>; 3] {
    let [a, b, c] = messages();
    let frame = |spdu| ethernet(WSMP, &[wsmp(32, spdu), vec![0; 4]].concat());
    let pcapng = [
        section(),
        interface(1, "first"),
        packet(0, &frame(&a), 4, &[option(1, b"at the depot"), option(0, &[])].concat()),
        packet(5, &frame(&a), 0, &[]),
        interface(101, "second"),
        packet(1, &udp(&b), 0, &option(1, b"wayseal: stale")),
        section(),
        interface(1, "third"),
        packet(0, &frame(&c), 0, &[]),
        block(5, &[0; 12]),
    ];
    let log = format!(
        "started\n2023-11-14T22:13:20.25Z rx {}\nrx {}f\n",
        hex::encode(&c),
        hex::encode(&c)
    );
    [pcapng.concat(), pcap(101, &[udp(&a)]), log.into()]
}

fn annotated() -> Vec<u8> {
    let mut annotator = Annotator::new(Vec::new());
    let mut comments = COMMENTS.iter();
    for input in inputs() {
        let count = contents(&input).len();
        annotator.begin(Cursor::new(input)).unwrap();
        comments.by_ref().take(count).for_each(|comment| annotator.annotate(comment).unwrap());
        assert_eq!(
            annotator.annotate("one too many").unwrap_err().kind(),
            ErrorKind::UnexpectedEof
        );
    }
    annotator.begin(&b"no input at all"[..]).unwrap();
    annotator.finish().unwrap()
}

#[test]
fn a_copy_has_the_messages_and_times_of_its_inputs() {
    let copy = annotated();
    let originals =
        inputs().iter().flat_map(|it| contents(it).into_iter().zip(times(it))).collect::<Vec<_>>();
    let copies = contents(&copy).into_iter().zip(times(&copy)).collect::<Vec<_>>();
    assert_eq!(copies.len(), COMMENTS.len());
    for position in [0, 2, 3, 4, 5] {
        assert_eq!(copies[position], originals[position]);
    }
    let places =
        COMMENTS.map(|comment| copy.windows(comment.len()).any(|it| it == comment.as_bytes()));
    assert_eq!(places, [true; 7]);
    assert_eq!(Annotator::new(Vec::new()).finish().unwrap(), section());
}

fn tshark(fields: &[&str]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, annotated()).unwrap();
    let script = concat!("lua_script:", env!("CARGO_MANIFEST_DIR"), "/../../wireshark/wayseal.lua");
    let output = Command::new("tshark")
        .args(["-X", script, "-T", "fields", "-E", "separator=|", "-r"])
        .arg(file.path())
        .args(fields.iter().flat_map(|field| ["-e", field]))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[test]
#[ignore = "needs tshark"]
fn tshark_sees_the_frames_as_they_were() {
    let len = messages()[0].len();
    let fields =
        ["frame.time_epoch", "frame.len", "frame.cap_len", "frame.comment", "ieee1609dot2.psid"];
    let rows = tshark(&fields);
    assert_eq!(rows.len(), COMMENTS.len());
    assert_eq!(
        rows[0],
        format!("1700000000.123456789|{}|{}|at the depot,wayseal: valid|32", len + 23, len + 19)
    );
    assert_eq!(rows[5], format!("1700000000.250000000|{0}|{0}|wayseal: valid|32", len + 28));
    let protocols = tshark(&["frame.protocols"]);
    let outermost: Vec<_> = protocols.iter().filter_map(|it| it.split(':').next()).collect();
    assert_eq!(
        outermost,
        ["eth", "exported_pdu", "raw", "eth", "raw", "exported_pdu", "exported_pdu"]
    );
}

#[test]
#[ignore = "needs tshark"]
fn the_post_dissector_turns_comments_into_fields() {
    assert_eq!(
        tshark(&["wayseal.verdict", "wayseal.finding", "wayseal.reason", "wayseal.failure"]),
        [
            "valid|||",
            "malformed||a bad block|1",
            "unknown_issuer|stale,replay|no issuer; none at all|1",
            "valid|future||",
            "unsigned|||",
            "valid|||",
            "malformed|||1",
        ]
    );
}
