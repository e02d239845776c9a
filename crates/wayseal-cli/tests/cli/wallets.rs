use std::collections::BTreeSet;

use crate::Folder;

fn with_car() -> Folder {
    let folder = Folder::new();
    folder.run("pki init p --start 2026-06-01T00:00:00Z").assert(0, "");
    folder.run("pki provision p --vehicle car").assert(0, "");
    folder
}

#[test]
fn a_refusal_leaves_no_wallet_and_a_car_gets_no_application_certificate() {
    let folder = with_car();
    folder
        .run("pki provision p --vehicle new --from 2020-01-01T00:00:00Z")
        .assert(2, "before the PKI began");
    folder
        .run("pki provision p --vehicle new --vehicle car --application")
        .assert(1, "enrolled as a vehicle");
    assert!(
        !folder.has("p/wallets/new.wallet")
            && folder.run("pki list p --format jsonl").rows().len() == 1
    );
}

#[test]
fn a_damaged_or_lost_wallet_is_replaced_only_by_force_and_never_erased() {
    let folder = with_car();
    let sign = |name: &str| {
        folder.run(&format!("sign --wallet p/wallets/car.wallet --out {name} root.oer"))
    };
    sign("old").assert(0, "");
    let lost = folder.read("p/wallets/car.wallet");
    folder.write("p/wallets/car.wallet", "damaged");
    folder.run("pki provision p --vehicle car").assert(2, "--force sets it aside");
    folder.run("pki provision p --vehicle car --force --from 2020-01-01T00:00:00Z").assert(2, "");
    assert_eq!(folder.read("p/wallets/car.wallet"), b"damaged");
    folder.run("pki provision p --vehicle car --force").assert(0, "20 certificates");
    assert_eq!(folder.read("p/wallets/car.wallet.old-1"), b"damaged");
    sign("new").assert(0, "");
    let verify = "verify --trust p/root.oer --certs p/certs --crl p/crl.oer --format jsonl old new";
    assert_eq!(folder.run(verify).column("verdict"), ["revoked", "valid"]);

    folder.write("p/wallets/car.wallet", lost);
    folder.run("pki provision p --vehicle car --force").assert(1, "is revoked");

    // Losing its wallet is no way out of a revocation.
    folder
        .shell("rm p/wallets/car.wallet; wayseal pki provision p --vehicle car")
        .assert(2, "if that is lost");
    folder.run("pki revoke p new").assert(0, "");
    folder.run("pki provision p --vehicle car --force").assert(1, "is revoked");
    assert!(!folder.has("p/wallets/car.wallet"));
}

#[test]
fn many_vehicles_need_few_open_files() {
    let names: String = (0..40).map(|number| format!(" --vehicle v{number}")).collect();
    with_car()
        .shell(&format!("ulimit -n 20; wayseal pki provision p --application {names}"))
        .assert(0, "v39");
}

#[test]
#[ignore = "needs a mount namespace"]
fn a_read_only_folder_can_be_listed() {
    let folder = with_car();
    let archive = crate::repository().join("crates/wayseal-cli/tests/stored/v1.tar.gz");
    folder.shell(&format!("tar -xzf '{}'", archive.display())).assert(0, "");
    for pki in ["p", "us"] {
        let line =
            format!("unshare -rm sh -c 'mount --bind -o ro {pki} {pki} && wayseal pki list {pki}'");
        let run = folder.shell(&line);
        assert!(run.status == 0 && run.out.starts_with("car") && run.err.is_empty(), "{}", run.err);
    }
}

#[test]
fn sign_keeps_its_pseudonym_between_runs_and_repeats_none() {
    let folder = with_car();
    folder.run("pki provision p --vehicle car --from 2026-06-01T00:00:00Z").assert(0, "");
    let signer = |minute: u32| {
        let time = format!(
            "2026-06-0{}T{:02}:{:02}:00Z",
            1 + minute / 1440,
            minute / 60 % 24,
            minute % 60
        );
        folder
            .run(&format!("sign --wallet p/wallets/car.wallet --at {time} --out m root.oer"))
            .assert(0, "");
        folder.run("verify --format jsonl m").column("signer").remove(0)
    };
    assert_eq!(BTreeSet::from([0, 1, 4].map(signer)).len(), 1);
    assert_eq!((0..20).map(|step| signer(5 * step)).collect::<BTreeSet<_>>().len(), 20);

    // The next week's certificates start on Tuesday at nine, and this week's end an hour later.
    folder.run("pki provision p --vehicle car --from 2026-06-04T12:00:00Z").assert(0, "");
    let start = 32 * 60 + 30;
    let signers: Vec<_> = (0..26).map(|step| signer(start + 5 * step)).collect();
    assert_eq!(BTreeSet::from_iter(&signers).len(), 26);
}

#[test]
fn our_own_tickets_may_sign_a_real_denm() {
    let folder = Folder::new();
    folder.write("denm", wayseal_testkit::payload::denm(94));
    let steps = "wayseal pki init p --profile eu && wayseal pki provision p --vehicle car \
        && wayseal sign --wallet p/wallets/car.wallet --psid 0x25 --location 48.14,11.58 --out m denm \
        && wayseal verify --trust p/root.oer --certs p/certs m";
    folder.shell(steps).assert(0, "1 DENM");
}
