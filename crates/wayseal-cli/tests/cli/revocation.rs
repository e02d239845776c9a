//! What the lists of `wayseal pki` say, and to whom.

use std::time::Duration;

use rand_chacha::rand_core::SeedableRng;
use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::{Certificate, Crl, CrlKind, Spdu};
use wayseal::{Capacity, Credential, Draft, Message, Receiver, Time, Verdict};
use wayseal_pki::{Kind, Order, Pki, Profile, Settings, Wallet};
use wayseal_testkit::lists::{TrustList, list_signer};

use crate::Folder;

const WEEK: Duration = Duration::from_secs(7 * 86_400);
const VERIFY: &str = "verify --trust p/root.oer --trust p/certs --crl p/crl.oer --format jsonl";

fn spdus(mut file: &[u8]) -> Vec<&[u8]> {
    std::iter::from_fn(|| file.split_off(..Spdu::parse(file).ok()?.bytes.len())).collect()
}

fn crl(spdu: &[u8]) -> Crl<'_> {
    let signed = Spdu::parse(spdu).unwrap().signed().unwrap();
    Crl::parse(signed.header.psid, signed.payload.data().unwrap()).unwrap()
}

/// The week and the index of the last linkage list.
fn newest_edition(folder: &Folder) -> (u16, u8) {
    let edition = |spdu| match crl(spdu).kind {
        CrlKind::Linkage { i, index_within_i, .. } => Some((i, index_within_i)),
        _ => None,
    };
    spdus(&folder.read("p/crl.oer")).into_iter().filter_map(edition).next_back().unwrap()
}

fn sign_as_enrolled(folder: &Folder) -> Vec<u8> {
    let only_value = |file: &str, sql: &str| -> Vec<u8> {
        let db = rusqlite::Connection::open(folder.path().join(file)).unwrap();
        db.query_row(sql, [], |row| row.get(0)).unwrap()
    };
    let certificate = only_value("p/pki.db", "SELECT enrolment FROM ra_vehicle");
    let key = only_value("p/wallets/car.wallet", "SELECT enrolment_key FROM owner");
    let key = SecretKey::from_bytes(Curve::NistP256, &key).unwrap();
    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    let certificate = Certificate::parse(&certificate).unwrap();
    let psid = certificate.app_permissions().iter().next().unwrap().psid;
    Credential::new(certificate, key).sign_to_vec(&Draft::new(psid, b"request"), rng).unwrap()
}

#[test]
fn evidence_from_the_future_revokes_the_present_and_the_enrolment() {
    for profile in ["us", "eu"] {
        let folder = Folder::new();
        folder.run(&format!("pki init p --profile {profile}")).assert(0, "");
        folder.run("pki provision p --vehicle car --weeks 5").assert(0, "");
        let ahead = wayseal_capture::live::now() + 3 * WEEK;
        for (name, time) in [("present", "now".to_owned()), ("ahead", ahead.to_string())] {
            let sign =
                format!("sign --wallet p/wallets/car.wallet --at {time} --out {name} root.oer");
            folder.run(&sign).assert(0, "");
        }
        folder.write("enrolled", sign_as_enrolled(&folder));
        let verdicts = || folder.run(&format!("{VERIFY} present ahead enrolled")).column("verdict");
        assert_eq!(verdicts(), ["valid"; 3]);
        folder.run("pki revoke p ahead").assert(0, "revoked from");
        assert_eq!(verdicts(), ["revoked"; 3]);
    }
}

#[test]
fn a_list_is_dated_now_and_can_be_renewed() {
    let folder = Folder::new();
    folder.run("pki init p --start 2022-01-01T00:00:00Z").assert(0, "");
    folder.run("pki provision p --vehicle car").assert(0, "");
    folder.run("sign --wallet p/wallets/car.wallet --format pcap --out m root.oer").assert(0, "");
    assert_eq!(folder.run(&format!("{VERIFY} m")).rows()[0]["warnings"], serde_json::json!([]));
    let before = newest_edition(&folder);
    let due = crl(spdus(&folder.read("p/crl.oer"))[0]).next;
    folder.run("pki renew p").assert(0, "crl.oer");
    assert!(
        newest_edition(&folder) > before && crl(spdus(&folder.read("p/crl.oer"))[0]).next > due
    );

    let unchecked = "Revocation was not checked";
    folder.run("verify --trust p/root.oer --certs p/certs m").assert(0, unchecked);
    assert!(
        !folder
            .run("verify --trust p/root.oer --certs p/certs --crl p/crl.oer m")
            .out
            .contains(unchecked)
    );
}

#[test]
fn after_years_the_newest_list_is_all_that_a_unit_needs() {
    const WEEKS: u16 = 260;
    let folder = Folder::new();
    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    let start = Time::from_time32(700_000_000);
    let end = start + WEEK * WEEKS.into();
    let pki = Pki::create(None, false, &Settings::new(Profile::Us, start), rng).unwrap();
    let mut evidence = Vec::new();
    let mut present = Vec::new();
    for week in 0..WEEKS {
        let now = start + WEEK * week.into();
        let wallet = [Wallet::create(None, false, &week.to_string(), &pki, rng).unwrap()];
        let mut sign_at = |time| {
            pki.provision(&wallet, &Order::new(Kind::Pseudonym, time, 1), rng).unwrap();
            let mut draft = Draft::new(32, b"");
            draft.generation_time = Some(time);
            let held = wallet[0].held().unwrap().pop().unwrap();
            held.credential().unwrap().sign_to_vec(&draft, rng).unwrap()
        };
        evidence.push(sign_at(now));
        present.extend((week % 20 == 0).then(|| sign_at(end)));
        pki.revoke(&evidence[usize::from(week)], now, rng).unwrap();
    }
    pki.renew(end, rng).unwrap();
    pki.export(&folder.path().join("p")).unwrap();
    folder.write("all", [evidence.concat(), present.concat()].concat());
    assert_eq!(folder.run(&format!("{VERIFY} all")).column("verdict"), ["revoked"; 273]);

    let file = folder.read("p/crl.oer");
    let is_linkage = |spdu: &&[u8]| matches!(crl(spdu).kind, CrlKind::Linkage { .. });
    let newest = spdus(&file).into_iter().rfind(is_linkage).unwrap();
    assert!(!crl(newest).is_delta);
    let mut small = Capacity::default();
    small.crl_bytes = 8192;
    for lists in [newest, &file] {
        let mut unit = Receiver::new(small).unwrap();
        unit.add_anchor(&folder.read("p/root.oer")).unwrap();
        for name in ["intermediate", "pca"] {
            unit.add_certificate(&folder.read(&format!("p/certs/{name}.oer"))).unwrap();
        }
        unit.add_crl(lists).unwrap();
        assert!(
            present
                .iter()
                .all(|it| unit.verify(Message::new(it, Some(end))).verdict() == Verdict::Revoked)
        );
    }
}

#[test]
fn a_list_reaches_past_a_missing_intermediate_and_into_a_pki_of_the_future() {
    for (profile, issuer) in [("us", "pca"), ("eu", "aa")] {
        let folder = Folder::new();
        let time = "2090-03-01T00:00:00Z";
        folder.run(&format!("pki init p --profile {profile} --start {time}")).assert(0, "");
        folder.run(&format!("pki provision p --vehicle car --from {time}")).assert(0, "");
        folder
            .run(&format!("sign --wallet p/wallets/car.wallet --at {time} --out m root.oer"))
            .assert(0, "");
        folder.run("pki revoke p m").assert(0, "");
        assert_eq!(folder.run(&format!("{VERIFY} m")).column("verdict"), ["revoked"]);
        let verify = &format!(
            "verify --trust p/root.oer --trust p/certs/{issuer}.oer --crl lists --format jsonl m"
        );
        folder
            .shell("mkdir lists real && cp p/crl.oer real && ln -s ../real lists/link")
            .assert(0, "");
        assert_eq!(folder.run(verify).column("verdict"), ["revoked"]);
        folder
            .shell(&format!("ln -s absent lists/dangling; wayseal {verify}"))
            .assert(2, "dangling");
    }
}

#[test]
fn a_damaged_trust_list_stops_the_run() {
    let folder = Folder::new();
    let root = list_signer("root", 0x10).self_signed();
    let list = TrustList {
        is_from_manager: false,
        is_full: true,
        sequence: 1,
        ends_after: 9,
        commands: &[],
    };
    let mut list = list.signed_by(&root);
    *list.last_mut().unwrap() ^= 1;
    folder.write("anchor", root.bytes);
    folder.write("list", list);
    folder.verify("--trust anchor --certs list traffic.pcap").assert(2, "does not verify");
}
