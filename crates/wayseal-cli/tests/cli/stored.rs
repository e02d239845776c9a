//! Every kind of stored file, as release 0.1.0 wrote it. The keys in the archive are for tests only.

use crate::{Folder, Run, repository};

fn version_1() -> Folder {
    let folder = Folder::new();
    let archive = repository().join("crates/wayseal-cli/tests/stored/v1.tar.gz");
    folder.shell(&format!("tar -xzf '{}'", archive.display())).assert(0, "");
    folder
}

fn at_noon(folder: &Folder, arguments: &str) -> Run {
    folder.run(&format!("{arguments} --at 2026-06-01T12:00:00Z"))
}

#[test]
fn authorities_and_wallets_go_on() {
    let folder = version_1();
    assert_eq!(folder.inspect("us/pki.db", "pki_store", true)["format_version"], 1);
    folder.run("pki list us").assert(0, "revoked from 2026-06-03");
    for pki in ["us", "eu"] {
        let verify =
            format!("verify --trust {pki}/root.oer --certs {pki}/certs --crl {pki}/crl.oer m.oer");
        at_noon(&folder, &format!("sign --wallet {pki}/wallets/car.wallet --out m.oer image"))
            .assert(0, "");
        folder.run(&verify).assert(0, "valid");
        let provision =
            format!("pki provision {pki} --from 2026-06-01T12:00:00Z --weeks 2 --vehicle");
        folder.run(&format!("{provision} car")).assert(0, "40 certificates");
        folder.run(&format!("{provision} car --application")).assert(1, "enrolled as a vehicle");
        folder.run(&format!("{provision} rsu --application")).assert(0, "2 certificates");
        folder.run(&format!("pki list {pki}")).assert(0, "2026-05-27T23:59:55Z to ");
        folder.run(&format!("pki serve {pki} --listen 127.0.0.1:0")).assert(2, "found a new one");
        folder.run(&format!("pki revoke {pki} m.oer")).assert(0, "revoked from");
        folder.run(&verify).assert(1, "revoked");
    }
    folder
        .run("verify --trust us/root.oer --certs us/certs --crl us/crl.oer van.oer")
        .assert(1, "revoked");
    assert_eq!(folder.inspect("us/pki.db", "pki_store", true)["format_version"], 3);
}

#[test]
fn counters_pins_and_warnings_are_remembered() {
    let folder = version_1();
    folder.write("next.log", folder.run("can sign --key ecu.key drive.log").out);
    let run = folder
        .run("can verify --public ecu.pub --state can.state --format jsonl signed.log next.log");
    assert_eq!(run.column("verdict"), ["replay", "valid"]);

    let run = |arguments| at_noon(&folder, arguments);
    run("plate receive --key plate.key --state plate.state warning").assert(1, "replay");
    run("plate issue registry --plate DE:X-1 --out new.key").assert(0, "");
    run("plate receive --key new.key warning").assert(0, "DE:B-AB-12");
    run("plate send --key cyrillic.key --out false image").assert(0, "");
    run("plate receive --key new.key false").assert(1, "look-alike");

    run("update verify --group oem/group.pub --target brake --state update.state image")
        .assert(0, "version 7");
    run("update verify --group epoch-0.pub --target brake --state update.state image")
        .assert(1, "older_epoch");
    run("update sign --key acme.key --group oem/group.pub --target brake --version 8 image")
        .assert(0, "");
    run("group open oem image.sig").assert(0, "acme");
}

#[test]
fn rings_go_on() {
    let folder = version_1();
    let run = |arguments| at_noon(&folder, arguments);
    folder.write("new.hex", run("ring vehicle sign --key b.key image").out);
    run("ring verify --params ring/ring.pub --prl ring/trc/prl.bin ring.hex new.hex")
        .assert(0, "valid");
    run("ring vehicle request --key a.key --rsu u --out request").assert(0, "");
    run("ring rsu --key unit.key --prl ring/trc/prl.bin --out answer request").assert(0, "");
    run("ring vehicle accept --key a.key answer").assert(0, "Drew a ring of 2");
    run("ring trace --lea ring/lea --trc ring/trc new.hex").assert(0, "b");
    assert_eq!(folder.run("ring log ring/trc --format jsonl").rows().len(), 2);
}

#[test]
fn an_etsi_list_cannot_reach_past_a_missing_intermediate() {
    let folder = version_1();
    at_noon(&folder, "sign --wallet eu/wallets/car.wallet --out m image").assert(0, "");
    folder.run("pki revoke eu m").assert(0, "");
    let verify =
        "verify --trust eu/root.oer --trust eu/certs/pca.oer --crl eu/crl.oer --format jsonl m";
    assert_eq!(folder.run(verify).column("verdict"), ["unknown_issuer"]);
}
