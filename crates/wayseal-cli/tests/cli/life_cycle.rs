use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::Instant;

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use wayseal::wire::{Certificate, Spdu};
use wayseal_capture::{Body, Reader};
use wayseal_pki::Wallet;
use wayseal_testkit::{Curve, asn, encode};

use crate::{Folder, Run, command};

const PROFILES: [&str; 3] = ["us", "eu", "eu --curve brainpool"];
const VERIFY: &str = "verify --trust p/root.oer --certs p/certs --crl p/crl.oer --format jsonl";

fn reencodes<T: rasn::Decode + rasn::Encode>(bytes: &[u8]) {
    assert_eq!(encode(&rasn::coer::decode::<T>(bytes).unwrap()), bytes);
}

/// Every certificate, SPDU and IEEE CRL in a file.
pub(crate) fn assert_rasn_agrees(file: &[u8]) {
    let mut reader = Reader::new(file).unwrap();
    while let Some(frame) = reader.next_frame().unwrap() {
        match frame.body {
            Body::Certificate(bytes) => reencodes::<asn::Certificate>(bytes),
            Body::Spdu { bytes, .. } => {
                reencodes::<asn::Ieee1609Dot2Data>(bytes);
                let list = Spdu::parse(bytes).unwrap().signed().filter(|it| it.header.psid == 256);
                list.into_iter().for_each(|it| {
                    reencodes::<asn::crl_base_types::CrlContents>(it.payload.bytes())
                });
            }
            other => panic!("{other:?}"),
        }
    }
}

fn simulate(profile: &str) -> Folder {
    let folder = Folder::new();
    folder
        .run(&format!(
            "simulate --out p --profile {profile} --vehicles 4 --seconds 3 --faults 0.2 --seed 1"
        ))
        .assert(0, "tests only");
    folder
}

#[test]
fn verdicts_agree_with_what_the_simulator_planted() {
    for profile in PROFILES {
        let folder = simulate(profile);
        let truth = Run {
            status: 0,
            out: String::from_utf8(folder.read("p/truth.jsonl")).unwrap(),
            err: String::new(),
        }
        .column("verdict");
        assert_eq!(folder.run(&format!("{VERIFY} p/traffic.pcap")).column("verdict"), truth);
        assert_eq!(
            truth.iter().collect::<BTreeSet<_>>().len(),
            if profile == "us" { 5 } else { 4 }
        );
        for file in ["traffic.pcap", "root.oer", "crl.oer"] {
            assert_rasn_agrees(&folder.read(&format!("p/{file}")));
        }
        for file in wayseal_verify::files_in(&folder.path().join("p/certs")).unwrap() {
            assert_rasn_agrees(&std::fs::read(file).unwrap());
        }
        assert_eq!(simulate(profile).read("p/traffic.pcap"), folder.read("p/traffic.pcap"));
    }
}

#[test]
#[ignore = "needs tshark"]
fn tshark_finds_nothing_malformed() {
    for profile in PROFILES {
        let folder = simulate(profile);
        let count = |filter| {
            Run::of(Command::new("tshark").current_dir(folder.path()).args([
                "-r",
                "p/traffic.pcap",
                "-Y",
                filter,
            ]))
            .out
            .lines()
            .count()
        };
        assert_eq!(
            (count("ieee1609dot2.sSig"), count("_ws.malformed")),
            (count("frame").max(1), 0),
            "{profile}"
        );
    }
}

#[test]
fn revocation_takes_the_present_and_the_future_and_leaves_the_past() {
    for profile in PROFILES {
        let folder = Folder::new();
        folder.write("payload", "hello");
        folder
            .run(&format!("pki init p --profile {profile} --start 2026-06-01T00:00:00Z"))
            .assert(0, "Founded");
        folder.run("pki init p").assert(2, "--force");
        let provision = "pki provision p --vehicle a --vehicle b --vehicle c --weeks 3 --from 2026-06-01T00:00:00Z";
        folder.run(provision).assert(0, "60 certificates");
        let mut files = String::new();
        for (vehicle, day) in ["a", "b", "c"]
            .into_iter()
            .flat_map(|vehicle| ["01", "08", "15"].map(|day| (vehicle, day)))
        {
            folder.run(&format!("sign --wallet p/wallets/{vehicle}.wallet --at 2026-06-{day}T00:00:00Z --format pcap --out {vehicle}{day} payload")).assert(0, "");
            files += &format!(" {vehicle}{day}");
        }
        let mut framed = folder.read("c01");
        *framed.last_mut().unwrap() ^= 1;
        folder.write("framed", framed);
        folder.run("pki revoke p framed").assert(1, "no evidence");
        folder.run("pki revoke p a08").assert(0, "revoked from");
        folder.run("pki revoke p b15").assert(0, "revoked from");
        let valid = "valid";
        let revoked = "revoked";
        assert_eq!(
            folder.run(&format!("{VERIFY}{files}")).column("verdict"),
            [valid, revoked, revoked, valid, valid, revoked, valid, valid, valid]
        );
        assert_rasn_agrees(&folder.read("p/crl.oer"));
        folder.run(provision).assert(1, "is revoked");
        folder.run("sign --wallet p/wallets/c.wallet --at 2027-01-01T00:00:00Z payload").assert(
            1,
            if profile == "us" {
                "ran out at 2026-06-16T09:59:58Z"
            } else {
                "ran out at 2026-06-16T08:59:58Z"
            },
        );
        #[cfg(unix)]
        for secret in ["p/pki.db", "p/wallets/a.wallet"] {
            assert_eq!(
                std::os::unix::fs::MetadataExt::mode(
                    &folder.path().join(secret).metadata().unwrap()
                ) & 0o777,
                0o600
            );
        }
    }
}

#[test]
fn a_roadside_unit_signs_and_decrypts() {
    for profile in PROFILES {
        let folder = Folder::new();
        folder.write("payload", "hello");
        folder.run(&format!("pki init p --profile {profile}")).assert(0, "");
        folder
            .run("pki provision p --application --vehicle rsu --vehicle other")
            .assert(0, "1 certificates");
        folder.run("encrypt --to p/wallets/rsu.oer --out secret payload").assert(0, "");
        assert_rasn_agrees(&folder.read("secret"));
        assert_eq!(folder.run("decrypt --wallet p/wallets/rsu.wallet secret").out, "hello");
        folder
            .run("decrypt --wallet p/wallets/other.wallet secret")
            .assert(1, "not for a certificate");
        folder
            .run("sign --wallet p/wallets/rsu.wallet --location -33.5,151 --out signed payload")
            .assert(0, "");
        assert_eq!(folder.run(&format!("{VERIFY} signed")).column("verdict"), ["valid"]);
        if profile == "eu" {
            let bytes = folder.read("signed");
            let signed = Spdu::parse(&bytes).unwrap().signed().unwrap();
            let certificate = signed.signer.certificate().unwrap();
            let value = signed.signature.value;
            let key = p256::ecdsa::VerifyingKey::from_sec1_bytes(
                wayseal::signature::public_key(&certificate, None).unwrap().to_sec1().as_ref(),
            );
            let signature =
                p256::ecdsa::Signature::from_slice(&[value.r.x(), value.s].concat()).unwrap();
            key.unwrap()
                .verify_prehash(
                    &Curve::NistP256.signed_digest(signed.to_be_signed, certificate.as_bytes()),
                    &signature,
                )
                .unwrap();
        }
        folder.run("pki revoke p signed").assert(0, "revoked");
        assert_eq!(folder.run(&format!("{VERIFY} signed")).column("verdict"), ["revoked"]);
        assert_rasn_agrees(&folder.read("p/crl.oer"));
    }
}

#[test]
fn a_kill_at_any_point_leaves_the_store_whole() {
    let folder = Folder::new();
    folder.write("payload", "hello");
    folder.run("pki init p").assert(0, "");
    let spawn =
        |arguments: &str| command(folder.path(), arguments).stdout(Stdio::null()).spawn().unwrap();
    let record = |name: &str| {
        folder
            .run("pki list p --format jsonl")
            .rows()
            .into_iter()
            .find(|row| row["vehicle"] == name)
    };
    let mut durations = [None; 2];
    for step in 0..20 {
        // The first run measures how long each takes, and the others are killed across that time.
        let mut interrupt = |which: usize, arguments: &str| {
            let start = Instant::now();
            let mut child = spawn(arguments);
            if let Some(whole) = durations[which] {
                std::thread::sleep(whole * step / 18);
                child.kill().unwrap();
            }
            child.wait().unwrap();
            durations[which].get_or_insert(start.elapsed());
        };
        let name = format!("v{step}");
        let provision = format!("pki provision p --vehicle v{step} --weeks 2");
        interrupt(0, &provision);
        assert!(record(&name).is_none_or(|row| row["certificates"] == 40));
        assert!(
            [spawn(&provision), spawn(&provision)]
                .iter_mut()
                .all(|child| child.wait().unwrap().success())
        );
        let held = Wallet::open(&folder.path().join(format!("p/wallets/{name}.wallet")))
            .unwrap()
            .held()
            .unwrap();
        assert_eq!(
            held.iter()
                .map(|it| Certificate::parse(&it.certificate).unwrap().id())
                .collect::<BTreeSet<_>>()
                .len(),
            40
        );
        assert_eq!(record(&name).unwrap()["certificates"], 40);

        folder
            .run(&format!("sign --wallet p/wallets/{name}.wallet --out {name} payload"))
            .assert(0, "");
        interrupt(1, &format!("pki revoke p {name}"));
        let expected =
            if record(&name).unwrap()["revoked_from"].is_null() { "valid" } else { "revoked" };
        assert_eq!(
            folder.run(&format!("{VERIFY} v0 {name}")).column("verdict"),
            ["revoked", expected]
        );
    }
}
