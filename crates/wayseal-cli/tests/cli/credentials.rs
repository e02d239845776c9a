//! Chosen credentials, and keys that come from elsewhere or go there.

use p256::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey, LineEnding};
use serde_json::{Value, json};

use crate::Folder;
use crate::life_cycle::assert_rasn_agrees;

const VERIFY: &str = "verify --trust p/root.oer --certs p/certs --crl p/crl.oer --format jsonl";

fn with_pki(profile: &str) -> Folder {
    let folder = Folder::new();
    folder.write("payload", "hello");
    folder.run(&format!("pki init p --profile {profile}")).assert(0, "");
    folder
}

fn exported(folder: &Folder, name: &str) -> Vec<Value> {
    folder.run(&format!("wallet export p/wallets/{name}.wallet --out {name}")).assert(0, "");
    folder.shell(&format!("cat {name}/certs/* > all.oer")).assert(0, "");
    assert_rasn_agrees(&folder.read("all.oer"));
    shown(folder, "--certs p/certs all.oer")
}

fn shown(folder: &Folder, arguments: &str) -> Vec<Value> {
    folder.run(&format!("inspect --format json {arguments}")).json()["items"]
        .as_array()
        .unwrap()
        .clone()
}

fn permits(certificate: &Value) -> Value {
    certificate["app_permissions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["psid"], it["ssp"]]))
        .collect()
}

#[test]
fn the_profiles_are_those_of_real_units() {
    let folder = with_pki("eu --start 2027-01-01T00:00:00Z");
    let of = |name: &str| shown(&folder, &format!("p/{name}.oer")).remove(0);
    assert_eq!(permits(&of("root")), json!([[622, "01"], [624, "0138"]]));
    for (name, ssp, first) in [("certs/ea", "010e", 623), ("certs/aa", "0132", 36)] {
        let authority = of(name);
        assert_eq!(permits(&authority), json!([[623, ssp]]));
        assert!(authority["encryption_key"].is_string());
        assert_eq!(authority["issue_permissions"][0]["psids"][0]["psid"], first);
    }
    folder
        .run("pki provision p --vehicle car --from 2027-01-01T00:00:00Z")
        .assert(0, "2026-12-29T08:59:58Z to 2027-01-05T08:59:58Z");
    assert_eq!(permits(&exported(&folder, "car")[0]), json!([[36, "010000"], [37, "01ffffff"]]));
    folder.run("pki provision p --vehicle car --permit 32").assert(2, "pki init --permit");
    folder.run("pki init q --profile eu --permit 32").assert(0, "");
    folder.run("pki provision q --vehicle car --permit 32").assert(0, "20 certificates");

    let folder = with_pki("us --start 2027-01-01T00:00:00Z");
    folder.run("pki provision p --vehicle car --from 2027-01-01T00:00:00Z").assert(0, "");
    assert_eq!(exported(&folder, "car")[0]["linkage"]["i"], 625);
}

#[test]
fn what_is_chosen_is_issued_and_enforced() {
    for profile in ["us", "eu"] {
        let folder = with_pki(profile);
        let provision = "pki provision p --vehicle unit --permit 137:01E0 --permit 0x25 --region circle:48.1,11.5,900 --count 3 --lifetime 90m --from 2040-01-01T10:00:00Z";
        for _ in 0..2 {
            folder
                .run(provision)
                .assert(0, " 3 certificates  2040-01-01T10:00:00Z to 2040-01-01T11:30:00Z");
        }
        let all = exported(&folder, "unit");
        assert_eq!((all.len(), permits(&all[0])), (3, json!([[137, "01e0"], [37, null]])));
        assert_eq!(all[0]["region"]["radius_metres"], 900);
        for (place, verdict) in [("48.105,11.5", "valid"), ("48.11,11.5", "outside_region")] {
            folder.run(&format!("sign --wallet p/wallets/unit.wallet --at 2040-01-01T11:00:00Z --location {place} --out m payload")).assert(0, "");
            assert_eq!(folder.run(&format!("{VERIFY} m")).column("verdict"), [verdict]);
        }
        for (name, regions, field) in [
            ("a", "country:840,124 --region Country:484", "identified"),
            ("b", "rectangle:49,11,48,12 --region rectangles:1,-2,-1,2,5,5,4,6", "rectangles"),
        ] {
            folder
                .run(&format!("pki provision p --vehicle {name} --count 1 --region {regions}"))
                .assert(0, "");
            assert_eq!(exported(&folder, name)[0]["region"][field].as_array().unwrap().len(), 3);
        }
        for (options, says) in [
            ("--permit 37 --permit 37:01", "twice"),
            ("--permit 37:1", "whole bytes"),
            ("--region rectangle:48,11,49,12", "north-west"),
            ("--region country:US", "UN code"),
            ("--region country:840 --region circle:1,1,1", "one circle"),
            ("--lifetime 9999d", "65535"),
            ("--lifetime 10000d", "issuer's validity"),
        ] {
            folder.run(&format!("pki provision p --vehicle refused {options}")).assert(2, says);
        }
        assert!(!folder.has("p/wallets/refused.wallet"));
    }
}

#[test]
fn revocation_by_name_or_certificate_reaches_every_batch() {
    for (profile, how) in
        [("us", "--vehicle car"), ("eu", "--vehicle car"), ("us", "first.oer"), ("eu", "first.oer")]
    {
        let folder = with_pki(profile);
        let earlier = wayseal_capture::live::now() - std::time::Duration::from_secs(20 * 86_400);
        for options in
            ["", "--count 40", "--lifetime 2h", &format!("--lifetime 60d --from {earlier}")]
        {
            folder.run(&format!("pki provision p --vehicle car {options}")).assert(0, "");
        }
        assert_eq!(exported(&folder, "car").len(), 100);
        let sign = "for it in car/certs/*; do wayseal sign --cert $it --certs p/certs --key car/keys/$(basename $it .oer).pem payload; done > all; cp $it first.oer";
        folder.shell(sign).assert(0, "");
        let verdicts = || folder.run(&format!("{VERIFY} all")).column("verdict");
        assert_eq!(verdicts(), ["valid"; 100]);
        folder.run(&format!("pki revoke p {how}")).assert(0, "revoked from");
        assert_eq!(verdicts(), ["revoked"; 100]);
        folder.run("pki revoke p --vehicle van").assert(2, "no vehicle");
        folder.run("pki revoke p ca.oer").assert(1, "not issued here");
    }
}

#[test]
fn a_devices_own_key_is_certified_and_exported_keys_open_elsewhere() {
    for profile in ["us", "eu"] {
        let folder = with_pki(profile);
        let key = p256::SecretKey::from_slice(&[7; 32]).unwrap();
        folder.write("own.der", key.to_pkcs8_der().unwrap().as_bytes());
        folder.write(
            "own.pub",
            format!("\u{feff}{}", key.public_key().to_public_key_pem(LineEnding::CRLF).unwrap()),
        );
        folder.run("pki provision p --vehicle own --public-key own.der").assert(2, "no public key");
        folder
            .run("pki provision p --vehicle own --public-key own.pub --weeks 2")
            .assert(0, " 2 certificates");
        folder.run("sign --cert p/wallets/own.oer --key own.der --out m payload").assert(0, "");
        assert_eq!(folder.run(&format!("{VERIFY} m")).column("verdict"), ["valid"]);
        folder.run("pki provision p --vehicle own").assert(2, "keeps its own keys");
        folder.run("pki revoke p m").assert(0, "own");
        assert_eq!(folder.run(&format!("{VERIFY} m")).column("verdict"), ["revoked"]);

        folder.run("pki provision p --vehicle unit --application").assert(0, "");
        let certificate = exported(&folder, "unit").remove(0);
        for (ending, field) in [("pem", "public_key"), ("encryption.pem", "encryption_key")] {
            let name =
                format!("unit/keys/{}.{ending}", certificate["hashed_id8"].as_str().unwrap());
            let key = p256::SecretKey::from_pkcs8_pem(str::from_utf8(&folder.read(&name)).unwrap())
                .unwrap();
            let point = p256::ecdsa::VerifyingKey::from(key.public_key()).to_sec1_point(true);
            assert_eq!(
                (folder.mode(&name), json!(hex::encode(point))),
                (0o600, certificate[field].clone())
            );
        }
        folder
            .run("wallet import copy.wallet unit/certs --key own.der --certs unit/issuer.oer")
            .assert(2, "none of the keys");
        folder
            .run("wallet import copy.wallet unit/certs --key unit/keys --certs unit/issuer.oer")
            .assert(0, "has 1");
        folder.run("encrypt --to p/wallets/unit.oer --out secret payload").assert(0, "");
        assert_eq!(folder.run("decrypt --wallet copy.wallet secret").out, "hello");
    }
}

#[test]
fn a_vendors_download_imports_and_signs() {
    let Some(data) = wayseal_testkit::reference_data("vendor download") else { return };
    let folder = Folder::new();
    folder.shell(&format!("cp '{}'/corpus/scms/bluetech/* .", data.display())).assert(0, "");
    for _ in 0..2 {
        let import = "wallet import w --seeds pseudonym-batch.json download-week-1A9.zip download-week-1AA.zip";
        folder.run(import).assert(0, "w has 40");
    }
    folder.run("sign --wallet w --at 2023-03-02T00:00:00Z --out m ca.oer").assert(0, "");
    let verify = "verify --trust root.oer --certs local-chain-file.oer --format jsonl m";
    assert_eq!(folder.run(verify).column("verdict"), ["valid"]);
}

#[test]
#[ignore = "needs softhsm2 and openssl"]
fn a_token_signs_with_a_wallets_keys_and_with_its_own() {
    let folder = with_pki("us");
    let token = "--pkcs11 /usr/lib/softhsm/libsofthsm2.so --token unit";
    let shell = |line: &str| {
        folder.shell(&format!("export SOFTHSM2_CONF=hsm.conf WAYSEAL_PIN=1234; {line}"))
    };
    shell(&format!(
        "set -e; mkdir tokens; echo directories.tokendir = tokens > hsm.conf
        softhsm2-util --init-token --free --label unit --pin 1234 --so-pin 12345678
        wayseal pki provision p --vehicle car --count 2
        wayseal wallet export p/wallets/car.wallet --out car {token}
        wayseal sign --cert car/certs --certs car/issuer.oer {token} --out first payload
        openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:brainpoolP256r1 -out own.pem
        openssl pkey -in own.pem -pubout -outform DER -out own.pub
        softhsm2-util --import own.pem --token unit --label own --id 01 --pin 1234
        wayseal pki provision p --vehicle own --public-key own.pub
        wayseal sign --cert p/wallets/own.oer {token} --out second payload"
    ))
    .assert(0, "");
    assert!(!folder.has("car/keys"));
    assert_eq!(folder.run(&format!("{VERIFY} first second")).column("verdict"), ["valid"; 2]);
    shell(&format!("WAYSEAL_PIN=0000 wayseal sign --cert p/wallets/own.oer {token} payload"))
        .assert(2, "PIN");
}
