//! `--metrics` and the status line.

use std::io::Write;
use std::net::TcpStream;
use std::process::{Command, Stdio};

use wayseal_testkit::lists::{list_signer, revocation_list};
use wayseal_testkit::{Draft, NOW};

use crate::Folder;
use crate::running::{Running, get, get_until, socket};

/// A verifier that has had a valid message, its replay and junk, and the address of its metrics.
fn after_traffic(folder: &Folder) -> (Running, String) {
    let root = list_signer("root", 0).self_signed();
    folder.write("own", &root.bytes);
    folder.write("crl", revocation_list(&root, &[]));
    let options = "--trust own --crl crl --at 2026-06-01T12:00:00Z --status-every 100ms";
    let verifier =
        Running::verifier(folder, &format!("{options} --metrics 127.0.0.1:0 udp://127.0.0.1:0"));
    let (address, metrics) = (verifier.address(), verifier.metrics_address());
    let message = root.issue(Draft::end_entity("unit", &[32])).message(32, NOW).sign();
    for bytes in [&message[..], &message, b"junk"] {
        socket().send_to(bytes, &address).unwrap();
    }
    assert_eq!(verifier.verdicts(3), ["valid", "replay", "not_v2x"]);
    (verifier, metrics)
}

#[test]
fn the_figures_are_there_while_it_runs() {
    let folder = Folder::new();
    let (verifier, metrics) = after_traffic(&folder);
    // Clients that never finish their request keep no other out.
    let _idle: Vec<_> = (0..20).map(|_| TcpStream::connect(&metrics).unwrap()).collect();
    let page = get_until(&metrics, "/metrics", "wayseal_store_used{store=\"histories\"} 1\n");
    let root = hex::encode(list_signer("root", 0).self_signed().id());
    for line in [
        "wayseal_frames_total{verdict=\"valid\"} 1\n",
        "wayseal_frames_total{verdict=\"replay\"} 1\n",
        "wayseal_frames_total{verdict=\"not_v2x\"} 1\n",
        "wayseal_frames_total{verdict=\"revoked\"} 0\n",
        "wayseal_findings_total{finding=\"replay\"} 1\n",
        "wayseal_dropped_total 0\n",
        "wayseal_latency_seconds_bucket{le=\"+Inf\"} 3\n",
        "wayseal_refused_files 0\n",
        &format!("wayseal_list_age_seconds{{kind=\"crl\",authority=\"{root}\",series=\"\"}} "),
    ] {
        assert!(page.contains(line), "{line} is not in {page}");
    }
    assert!(verifier.says("status: 3 frames").ends_with("1 valid, 1 failed, 0 dropped"));
    assert!(get(&metrics, "/").starts_with("HTTP/1.1 404"));
    folder.write("crl", "junk");
    get_until(&metrics, "/metrics", "wayseal_refused_files 1\n");
    assert!(get(&metrics, "/healthz").starts_with("HTTP/1.1 200"));
    folder.verify(&format!("--metrics {metrics} udp://127.0.0.1:0")).assert(2, "--metrics");
    folder.verify("--metrics 127.0.0.1:0 traffic.pcap").assert(2, "needs live input");
}

#[test]
#[ignore = "needs promtool"]
fn prometheus_finds_no_fault_with_the_page() {
    let folder = Folder::new();
    let (_verifier, metrics) = after_traffic(&folder);
    let response = get(&metrics, "/metrics");
    let (_, page) = response.split_once("\r\n\r\n").unwrap();
    assert!(page.contains("wayseal_frames_total"));
    let mut check =
        Command::new("promtool").args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
    check.stdin.take().unwrap().write_all(page.as_bytes()).unwrap();
    assert!(check.wait().unwrap().success());
}
