//! Sockets and pipes.

use std::io::Write;
use std::time::Duration;

use serde_json::Value;

use crate::Folder;
use crate::running::{Running, datagram, socket};

#[test]
fn only_valid_datagrams_are_forwarded() {
    let folder = Folder::new();
    let radio = socket();
    let behind = socket();
    folder.run("simulate --out earlier --vehicles 1 --seconds 1 --seed 5").assert(0, "");
    let send = format!(
        "simulate --vehicles 1 --seconds 1 --seed 5 --send udp://{}",
        radio.local_addr().unwrap()
    );
    folder.run(&send).assert(0, "Sent 10 frames");
    let messages: Vec<_> = (0..10).map(|_| datagram(&radio)).collect();

    let forward = format!("--forward udp://{}", behind.local_addr().unwrap());
    folder.write("policy.toml", "[psid.32]\npast = '10m'");
    let mut verifier = Running::verifier(
        &folder,
        &format!(
            "--trust earlier/root.oer --certs earlier/certs --policy policy.toml {forward} udp://127.0.0.1:0"
        ),
    );
    let address = verifier.address();
    let mut changed = messages[1].clone();
    *changed.last_mut().unwrap() ^= 1;
    let in_wsmp = [&[3, 0, 0x20, 0x80, messages[2].len() as u8][..], &messages[2]].concat();
    for (bytes, verdict) in [
        (&messages[0][..], "valid"),
        (b"junk", "not_v2x"),
        (b"", "not_v2x"),
        (&changed, "bad_signature"),
        (&messages[0], "replay"),
        (&in_wsmp, "valid"),
    ] {
        // Each from another port, which must not hide a replay.
        socket().send_to(bytes, &address).unwrap();
        assert_eq!(verifier.verdicts(1), [verdict]);
    }
    assert_eq!([datagram(&behind), datagram(&behind)], [messages[0].clone(), in_wsmp]);
    let (status, summary) = verifier.interrupt();
    assert!(
        status == 1
            && summary.contains("6 frames")
            && summary.contains("dropped                 0"),
        "{summary}"
    );
}

#[test]
fn simulated_faults_get_their_verdicts_by_the_system_clock() {
    let folder = Folder::new();
    let simulate = "simulate --profile eu --out s --vehicles 3 --seconds 1 --faults 0.2 --seed 5";
    folder.run(simulate).assert(0, "");
    folder.write("policy.toml", "[psid.36]\npast = '50s'");
    let verifier = Running::verifier(
        &folder,
        "--trust s/root.oer --certs s/certs --policy policy.toml udp://127.0.0.1:0",
    );
    folder.run(&format!("{simulate} --send udp://{}", verifier.address())).assert(0, "");
    let truth = String::from_utf8(folder.read("s/truth.jsonl")).unwrap();
    let truth: Vec<_> = truth
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["verdict"].clone())
        .collect();
    assert_eq!(verifier.verdicts(30), truth);
}

#[test]
fn every_datagram_of_a_flood_is_judged_or_counted() {
    const COUNT: usize = 3000;
    let folder = Folder::new();
    let mut verifier = Running::verifier(&folder, "udp://127.0.0.1:0");
    let address = verifier.address();
    let radio = socket();
    verifier.signal("STOP");
    (0..COUNT).for_each(|_| assert!(radio.send_to(&[0; 60_000], &address).is_ok()));
    verifier.signal("CONT");
    let (status, summary) = verifier.interrupt();
    let dropped: usize = summary
        .split("dropped")
        .last()
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(status == 1 && dropped > 0, "{summary}");
    assert_eq!(verifier.rows.iter().count() + dropped, COUNT);
}

#[test]
fn a_pipe_gives_rows_before_it_ends() {
    let folder = Folder::new();
    let capture = folder.read("traffic.pcap");
    let first_len = 40 + u32::from_le_bytes(capture[32..36].try_into().unwrap()) as usize;
    let line = format!("{}\n", hex::encode(&capture[40..first_len]));
    for (first, rest, count) in
        [(&capture[..first_len + 9], &capture[first_len + 9..], 29), (line.as_bytes(), b"\n", 0)]
    {
        let mut verifier = Running::verifier(&folder, "--trust root.oer --certs ca.oer -");
        let mut pipe = verifier.child.stdin.take().unwrap();
        pipe.write_all(first).unwrap();
        assert_eq!(verifier.verdicts(1), ["valid"]);
        pipe.write_all(rest).unwrap();
        assert_eq!(verifier.verdicts(count), vec!["valid"; count]);
        let (status, summary) = verifier.interrupt();
        assert!(status == 0 && summary.contains("Signatures:"), "{summary}");
    }
}

#[test]
fn every_socket_is_read_and_two_signals_lose_neither_the_queue_nor_the_summary() {
    let folder = Folder::new();
    let mut verifier = Running::verifier(&folder, "udp://127.0.0.1:0 udp://127.0.0.1:0");
    let addresses = [verifier.address(), verifier.address()];
    verifier.signal("STOP");
    for address in addresses.iter().cycle().take(50) {
        socket().send_to(b"junk", address).unwrap();
    }
    verifier.signal("TERM");
    verifier.signal("CONT");
    let (_, summary) = verifier.interrupt();
    assert!(
        summary.contains("50 frames") && summary.contains("dropped                 0"),
        "{summary}"
    );
}

#[test]
fn the_present_moves_on() {
    let folder = Folder::new();
    folder.shell("wayseal pki init p && wayseal pki provision p --vehicle car").assert(0, "");
    folder.write("policy.toml", "[psid.32]\npast = '10m'\nfuture = '1ms'");
    let options =
        "--trust p/root.oer --certs p/certs --policy policy.toml --at now udp://127.0.0.1:0";
    let verifier = Running::verifier(&folder, options);
    let address = verifier.address();
    std::thread::sleep(Duration::from_millis(10));
    folder.run("sign --wallet p/wallets/car.wallet --out m root.oer").assert(0, "");
    socket().send_to(&folder.read("m"), address).unwrap();
    assert_eq!(verifier.verdicts(1), ["valid"]);
}

#[test]
#[ignore = "needs a network namespace"]
fn two_verifiers_share_a_multicast_group() {
    let folder = Folder::new();
    let script = "
        ip link set lo up multicast on && ip route add 239.0.0.0/8 dev lo || exit
        for name in a b; do
            timeout 60 wayseal verify --format jsonl udp://239.118.122.97:8947 > $name 2> $name.err &
            jobs=\"$jobs $!\"
            until grep -qs listening $name.err; do kill -0 $! || exit; sleep 0.1; done
        done
        wayseal simulate --vehicles 1 --seconds 1 --send udp://239.118.122.97:8947
        kill $jobs; wait; wc -l a b";
    folder.write("script", script);
    folder.shell("unshare -rn sh script").assert(0, "20 total");
}
