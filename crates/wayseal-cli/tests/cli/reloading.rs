//! Trust files that change under a running verifier.

use std::cell::Cell;

use wayseal_testkit::lists::{
    Command, TODAY, TrustList, list_signer, revocation_list, revocation_list_of,
};
use wayseal_testkit::{Credential, Draft, NOW, SECOND};

use crate::Folder;
use crate::running::{Running, socket};

struct Centre {
    folder: Folder,
    root: Credential,
    ca: Credential,
    vehicles: [Credential; 2],
    verifier: Running,
    address: String,
    ticks: Cell<u64>,
}

impl Centre {
    /// The folder of revocation lists starts empty.
    fn start() -> Self {
        let folder = Folder::new();
        let root = list_signer("root", 0xff).self_signed();
        let ca = root.issue(Draft::authority("ca"));
        folder.write("trust/root", &root.bytes);
        folder.write("certs/ca", &ca.bytes);
        folder.write("crl/.keep", "");
        folder.write("policy", "");
        let options =
            "--trust trust --certs certs --crl crl --policy policy --at 2026-06-01T12:00:10Z";
        let verifier = Running::verifier(&folder, &format!("{options} udp://127.0.0.1:0"));
        let vehicles = ["a", "b"].map(|it| ca.issue(Draft::end_entity(it, &[32])));
        Self {
            folder,
            root,
            ca,
            vehicles,
            address: verifier.address(),
            verifier,
            ticks: Cell::new(0),
        }
    }

    fn verdict_of(&self, spdu: &[u8]) -> String {
        socket().send_to(spdu, &self.address).unwrap();
        self.verifier.row()["verdict"].as_str().unwrap().into()
    }

    /// Of a new message from each vehicle.
    fn verdicts(&self) -> [String; 2] {
        self.ticks.update(|it| it + 1);
        self.vehicles
            .each_ref()
            .map(|it| self.verdict_of(&it.message(32, NOW + self.ticks.get()).sign()))
    }

    /// The file appears whole, so that one change is one reload.
    fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.folder.write("next", contents);
        std::fs::rename(self.folder.path().join("next"), self.folder.path().join(name)).unwrap();
    }

    #[track_caller]
    fn change(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.put(name, contents);
        self.verifier.says("reloaded the trust files");
    }

    #[track_caller]
    fn spoil(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.put(name, contents);
        assert!(self.verifier.says("refused, and nothing changes").contains(name));
        self.verifier.says("reloaded the trust files, except for");
    }

    #[track_caller]
    fn remove(&self, name: &str) {
        std::fs::remove_file(self.folder.path().join(name)).unwrap();
        self.verifier.says("reloaded the trust files");
    }

    fn revoking(&self, vehicle: usize) -> Vec<u8> {
        revocation_list(&self.root, &[self.vehicles[vehicle].id()])
    }
}

fn damaged(mut bytes: Vec<u8>) -> Vec<u8> {
    *bytes.last_mut().unwrap() ^= 1;
    bytes
}

#[test]
fn each_kind_of_file_takes_effect_and_senders_and_histories_stay() {
    let centre = Centre::start();
    let first = centre.vehicles[1].message(32, NOW).sign();
    assert_eq!(centre.verdict_of(&first), "valid");
    centre.change("crl/1", centre.revoking(0));
    assert_eq!(centre.verdict_of(&first), "replay");
    assert_eq!(
        centre.verdict_of(&centre.vehicles[1].message(32, NOW + SECOND).by_digest().sign()),
        "valid"
    );
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    centre.change("policy", "[psid.32]\npast = '1s'");
    assert_eq!(centre.verdicts(), ["revoked", "stale"]);
    centre.change("policy", "");
    centre.remove("certs/ca");
    assert_eq!(centre.verdicts(), ["unknown_issuer"; 2]);
    centre.change("certs/ca", &centre.ca.bytes);
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    // Its list no longer verifies, which must not keep the root trusted.
    centre.remove("trust/root");
    assert_eq!(centre.verdicts(), ["unknown_issuer"; 2]);
}

#[test]
fn a_file_that_does_not_verify_changes_nothing_and_holds_up_no_other() {
    let centre = Centre::start();
    centre.change("crl/1", centre.revoking(0));
    centre.change("policy", "[psid.32]\nrepeat = 'warning'");
    let stranger = list_signer("stranger", 0).self_signed();
    let partly_good = [centre.revoking(1), damaged(centre.revoking(0))].concat();
    for (name, contents) in [
        ("crl/1", b"<html>Not found</html>".to_vec()),
        ("crl/1", Vec::new()),
        ("crl/1", centre.revoking(1)[..90].to_vec()),
        ("crl/1", revocation_list(&stranger, &[])),
        ("crl/2", partly_good),
        ("certs/ca", damaged(centre.ca.bytes.clone())),
        ("trust/root", damaged(centre.root.bytes.clone())),
        ("trust/root", b"junk".to_vec()),
        ("policy", b"strict = yes".to_vec()),
    ] {
        centre.spoil(name, contents);
        assert_eq!(centre.verdicts(), ["revoked", "valid"], "{name}");
    }
    let repeated = centre.vehicles[1].message(32, NOW).sign();
    assert_eq!([centre.verdict_of(&repeated), centre.verdict_of(&repeated)], ["valid"; 2]);
    centre.change("crl/3", centre.revoking(1));
    assert_eq!(centre.verdicts(), ["revoked"; 2]);
}

#[test]
fn lists_stay_while_their_folder_is_empty_or_gone_or_their_signer_is_not_trusted() {
    let centre = Centre::start();
    centre.change("crl/1", centre.revoking(0));
    centre.change("trust/ca", &centre.ca.bytes);
    centre.change("certs/root", &centre.root.bytes);
    centre.remove("trust/root");
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    centre.change("trust/root", &centre.root.bytes);
    centre.remove("crl/1");
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    std::fs::remove_dir_all(centre.folder.path().join("crl")).unwrap();
    centre.verifier.says("crl: No such file");
    centre.verifier.says("reloaded");
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    centre.folder.write("new/2", centre.revoking(1));
    std::os::unix::fs::symlink("new", centre.folder.path().join("crl")).unwrap();
    centre.verifier.says("reloaded");
    assert_eq!(centre.verdicts(), ["valid", "revoked"]);
}

#[test]
fn only_a_later_list_frees_a_sender() {
    let centre = Centre::start();
    let empty = |issued| revocation_list_of(issued, &centre.root, &[]);
    centre.change("crl/1", centre.revoking(0));
    centre.change("crl/1", empty(TODAY - 1));
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    centre.remove("crl/1");
    centre.spoil("crl/2", &empty(TODAY + 1)[..90]);
    assert_eq!(centre.verdicts(), ["revoked", "valid"]);
    std::os::unix::fs::symlink("nowhere", centre.folder.path().join("crl/latest")).unwrap();
    centre.verifier.says("reloaded");
    centre.change("crl/2", empty(TODAY + 1));
    assert_eq!(centre.verdicts(), ["valid"; 2]);
}

#[test]
fn a_trust_list_gives_way_only_to_one_that_verifies() {
    let centre = Centre::start();
    let deleting = [Command::Delete(&centre.ca)];
    let list = TrustList {
        is_from_manager: false,
        is_full: false,
        sequence: 1,
        ends_after: 3600,
        commands: &deleting,
    };
    centre.change("certs/list", list.signed_by(&centre.root));
    assert_eq!(centre.verdicts(), ["unknown_issuer"; 2]);
    centre.spoil("certs/list", damaged(list.signed_by(&centre.root)));
    centre.spoil("certs/list", list.signed_by(&list_signer("stranger", 0xff).self_signed()));
    assert_eq!(centre.verdicts(), ["unknown_issuer"; 2]);
    centre.remove("certs/list");
    assert_eq!(centre.verdicts(), ["valid"; 2]);
}

#[test]
fn sighup_reloads_and_repeats_what_is_refused() {
    let mut centre = Centre::start();
    centre.spoil("policy", "[");
    centre.verifier.signal("HUP");
    centre.verifier.says("refused, and nothing changes for it: policy");
    assert_eq!(centre.verdicts(), ["valid"; 2]);
    assert_eq!(centre.verifier.interrupt().0, 0);
}
