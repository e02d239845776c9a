//! Trust files in the forms in which authorities hand them out, and what `inspect` shows of them.

use serde_json::json;
use wayseal_testkit::asn::{BitmapSsp, Duration, ServiceSpecificPermissions};
use wayseal_testkit::lists::{list_signer, revocation_list};
use wayseal_testkit::payload::Cam;
use wayseal_testkit::{Draft, NOW, Pki, permission};

use crate::Folder;

fn as_unsecured_spdu(data: &[u8]) -> Vec<u8> {
    [vec![3, 0x80], wayseal_testkit::encode(&rasn::types::OctetString::from(data))].concat()
}

#[test]
fn a_chain_file_completes_chains_and_is_no_anchor() {
    let folder = Folder::new();
    let pki = Pki::default();
    let both = [&[1, 2][..], &pki.root.bytes, &pki.ca.bytes].concat();
    let of_camp =
        [&[1, 0x80, 0x81, 0, 0, 1, 0, 1, 2, b'r', b'a', 0, 1, 0, 1, 0][..], &both].concat();
    let of_ieee = [&[2, 0x84, 0x81, 0][..], &both].concat();
    for file in [of_camp, as_unsecured_spdu(&of_ieee), of_ieee] {
        folder.write("chain", &file);
        folder.run("verify --trust root.oer --certs chain traffic.pcap").assert(0, "30 valid");
        folder.run("verify --certs chain traffic.pcap").assert(1, "is not trusted");
        folder.run("verify --trust chain traffic.pcap").assert(2, "pass it with --certs");
        folder.verify("--crl chain traffic.pcap").assert(2, "a certificate chain file");
        assert_eq!(
            folder.inspect("chain", "chain_file", false)["items"][1]["hashed_id8"],
            hex::encode(pki.ca.id())
        );
    }
    folder.write("chain", &folder.read("chain")[..both.len() - 9]);
    folder
        .run("verify --trust root.oer --certs chain traffic.pcap")
        .assert(1, "skipping the certificate at offset");
}

#[test]
fn a_composite_file_revokes_in_each_form_and_never_in_part() {
    let folder = Folder::new();
    let root = list_signer("root", 0).self_signed();
    let unit = root.issue(Draft::end_entity("unit", &[36]));
    folder.write("own.oer", &root.bytes);
    folder.write("cam", unit.message(36, NOW).sign());
    let empty = revocation_list(&root, &[]);
    let lists = [&[0, 1, 2][..], &empty, &revocation_list(&root, &[unit.id()]), &[1, 0]].concat();
    let of_ieee = [&[2, 0x84, 0x80][..], &lists].concat();
    let as_hex = format!("# today\r\n{}\r\n", hex::encode_upper(&lists)).into_bytes();
    for file in [lists.clone(), as_hex, as_unsecured_spdu(&of_ieee), of_ieee] {
        folder.write("crl", &file);
        folder.run("verify --trust own.oer --crl crl cam").assert(1, "is revoked");
        let second = &folder.inspect("crl", "composite_crl", false)["items"][1];
        assert_eq!(
            second["revocation_list"]["revoked"],
            json!([{ "hashed_id8": hex::encode(unit.id()) }])
        );
    }
    let counting_one = [&[0, 1, 1][..], &lists[3..]].concat();
    let joined =
        [as_unsecured_spdu(&[&[0, 1, 1][..], &empty, &[1, 0]].concat()), lists.clone()].concat();
    let cut = &lists[..3 + empty.len()];
    for (file, status, says) in [
        (counting_one, 1, "is revoked"),
        (joined, 1, "is revoked"),
        (cut.to_vec(), 2, "cut short"),
        (hex::encode(cut).into_bytes(), 2, "cut short"),
        ([&[0x55][..], &lists[1..]].concat(), 2, "it holds a list"),
    ] {
        folder.write("lists/sound", &empty);
        folder.write("lists/other", file);
        folder.run("verify --trust own.oer --crl lists cam").assert(status, says);
    }
    folder.write("plain", &lists);
    folder
        .shell("gzip <plain >lists/other; wayseal verify --trust own.oer --crl lists cam")
        .assert(1, "is revoked");
}

#[test]
fn inspect_names_permissions_and_decodes_etsi_messages() {
    let folder = Folder::new();
    let ssp = ServiceSpecificPermissions::BitmapSsp(BitmapSsp(vec![1, 0x02, 0x40].into()));
    let draft = Draft::end_entity("unit", &[]).permitting(vec![permission(36, Some(ssp))]);
    let unit = Pki::default().ca.issue(draft.valid(-60, Duration::Hours(1)));
    folder.write("cam", unit.message(36, NOW).payload(&Cam::CAR.packet()).sign());
    for says in [
        "permits: emergency, right of way",
        "has ended: true",
        "driveDirection: forward",
        "== ca.oer",
    ] {
        folder.run("inspect cam ca.oer").assert(0, says);
    }
    let items = &folder.run("inspect --format json --item 2,19 drive.pcap").json()["items"];
    assert_eq!(
        [&items[0]["message"]["station"], &items[1]["message"]["type"]],
        [&json!(2002), &json!("SPaT")]
    );
    folder.run("inspect --item 99 drive.pcap").assert(1, "no such item");
}

#[test]
fn extract_saves_each_certificate_once_and_overwrites_nothing() {
    let folder = Folder::new();
    let unit = Pki::default().vehicle(0);
    let name = format!("found/{}.oer", hex::encode(unit.id()));
    for _ in 0..2 {
        assert_eq!(folder.run("extract --out found traffic.pcap").out.lines().count(), 3);
    }
    assert_eq!(folder.read(&name), unit.bytes);
    folder.write(&name, "mine");
    folder.run("extract --out found traffic.pcap").assert(2, "holds something else");
    assert_eq!(folder.read(&name), b"mine");
    folder.write("digest", unit.message(32, NOW).by_digest().sign());
    folder.run("extract digest").assert(1, "no certificate to save");
}
