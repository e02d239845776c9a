use std::time::Instant;

use crate::{Folder, Run};

fn group(options: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("group init oem {options}")).assert(0, "epoch 0");
    for member in ["acme", "bolt"] {
        folder.run(&format!("group join oem --member {member} --out {member}.key")).assert(0, "");
    }
    folder.write("image", vec![7; 100_000]);
    folder
}

fn sign(folder: &Folder, member: &str) -> Run {
    folder.run(&format!(
        "update sign --key {member}.key --group oem/group.pub --target brake --version 7 image"
    ))
}

fn verdict(folder: &Folder, options: &str) -> String {
    let run =
        folder.run(&format!("update verify --format json --group oem/group.pub {options} image"));
    let verdict = run.json()["verdict"].as_str().unwrap().to_owned();
    assert!(
        run.status == i32::from(verdict != "valid") && !run.out.contains("acme"),
        "{}",
        run.out
    );
    verdict
}

#[test]
fn each_refusal_has_its_reason_in_every_scheme_and_curve() {
    for options in ["", "--curve bn254", "--scheme linkable", "--scheme LINKABLE --curve bn254"] {
        let folder = group(options);
        sign(&folder, "acme").assert(0, "");
        assert_eq!(verdict(&folder, "--target brake --installed 7 --state pin"), "valid");
        assert_eq!(verdict(&folder, "--target brake --installed 8"), "rollback");
        assert_eq!(verdict(&folder, "--target radio"), "other_target");
        assert_eq!(verdict(&folder, "--target brake --at 2100-01-01T00:00:00Z"), "group_expired");
        folder.run("group renew oem --at 2100-01-01T00:00:00Z").assert(0, "valid until 2100-01-08");
        assert_eq!(verdict(&folder, "--target brake --at 2100-01-01T00:00:00Z"), "expired");
        folder.write("cut.sig", &folder.read("image.sig")[..200]);
        assert_eq!(verdict(&folder, "--target brake --signature cut.sig"), "malformed");
        folder.write("image", vec![7; 100_001]);
        assert_eq!(verdict(&folder, "--target brake"), "changed_image");

        folder.run("group revoke oem --member acme").assert(0, "epoch 1");
        folder.run("group revoke oem --member acme").assert(0, "epoch 1");
        assert_eq!(verdict(&folder, "--target brake"), "older_epoch");
        folder.run("group open oem image.sig").assert(0, "acme");
        sign(&folder, "acme").assert(1, "is revoked");
        sign(&folder, "bolt").assert(0, "");
        assert_eq!(verdict(&folder, "--target brake --state pin"), "valid");
        assert_eq!(folder.run("group open oem image.sig").out, "bolt\n");

        folder.run(&format!("group init oem --force {options}")).assert(0, "");
        sign(&folder, "bolt").assert(1, "another group");
        folder.run("group join oem --member new --out new.key").assert(0, "");
        sign(&folder, "new").assert(0, "");
        assert_eq!(
            ["", "--state pin"].map(|it| verdict(&folder, &format!("--target brake {it}"))),
            ["valid", "other_group"]
        );
    }
}

#[test]
fn the_manager_refuses_mistakes_and_inspect_knows_every_file() {
    let folder = group("--scheme linkable");
    let run = |arguments: &str| folder.run(&format!("group {arguments}"));
    run("init oem").assert(2, "--force");
    run("join oem --member acme --out other.key").assert(2, "joined already");
    run("join oem --member cog --out acme.key").assert(2, "holds secrets");
    run("revoke oem --member cog").assert(2, "not registered");
    for step in [
        "keygen --out cog",
        "invite oem --member cog --identity cog.pub --out invitation",
        "request --group oem/group.pub --identity cog.key --out request invitation",
        "admit oem --out grant request",
    ] {
        run(step).assert(0, "");
    }
    run("admit oem --out second request").assert(1, "no open invitation");
    sign(&folder, "acme").assert(0, "");
    folder.write("acme.sig", folder.read("image.sig"));
    sign(&folder, "bolt").assert(0, "");
    run("link oem acme.sig image.sig").assert(1, "different signers");
    run("open oem acme.sig --proof proof").assert(0, "acme");
    run("judge --group oem/group.pub --proof proof acme.sig").assert(0, "acme signed it, if");
    run("judge --group oem/group.pub --proof proof image.sig").assert(1, "does not verify");
    run("judge --group oem/group.pub --proof proof --identity cog.pub acme.sig")
        .assert(1, "does not verify");

    assert_eq!(folder.inspect("oem/group.db", "group_store", true)["members"], 3);
    assert_eq!(folder.inspect("image.sig", "update_signature", false)["version"], 7);
    for (name, kind, is_secret) in [
        ("oem/group.pub", "group", false),
        ("acme.key", "group_member_key", true),
        ("invitation", "group_invitation", false),
        ("request", "group_join_request", false),
        ("request.secret", "group_join_secret", true),
        ("grant", "group_grant", true),
        ("proof", "group_opening", false),
    ] {
        folder.inspect(name, kind, is_secret);
    }
}

#[test]
fn a_killed_revocation_is_finished_by_running_it_again() {
    let folder = group("");
    let start = Instant::now();
    folder.run("group revoke oem --member acme").assert(0, "epoch 1");
    let whole = start.elapsed();
    for step in 0..12 {
        folder.run(&format!("group join oem --member m{step} --out m{step}.key")).assert(0, "");
        let revoke = format!("group revoke oem --member m{step}");
        folder.interrupt(&revoke, whole * step / 10);
        sign(&folder, "bolt").assert(0, "");
        folder.run(&revoke).assert(0, &format!("epoch {},", step + 2));
    }
}

#[test]
fn the_default_state_refuses_an_older_version_and_an_older_group_file() {
    let folder = group("--scheme linkable");
    for version in [1, 9] {
        let sign = "update sign --key acme.key --group oem/group.pub --target brake";
        folder
            .run(&format!("{sign} --version {version} --signature {version}.sig image"))
            .assert(0, "");
    }
    let [old, new] = [1, 9].map(|it| format!("--target brake --signature {it}.sig"));
    folder.run_unheard(&format!("update verify --group oem/group.pub {new} image")).assert(1, "");
    assert_eq!(
        [&old, &new, &new, &old].map(|it| verdict(&folder, it)),
        ["valid", "valid", "valid", "rollback"]
    );
    assert_eq!(
        [&old, &new, &old].map(|it| verdict(&folder, &format!("{it} --state s"))),
        ["valid", "valid", "rollback"]
    );

    let old_file = folder.read("oem/group.pub");
    folder.run("group link oem 1.sig 9.sig").assert(0, "same signer");
    folder.run("group revoke oem --member acme").assert(0, "");
    folder.run("group link oem 1.sig 9.sig").assert(1, "older epoch");
    assert_eq!(verdict(&folder, &new), "older_epoch");
    sign(&folder, "bolt").assert(0, "");
    assert_eq!(verdict(&folder, "--target brake"), "rollback");
    assert_eq!(verdict(&folder, "--target brake --installed 6"), "valid");
    folder.write("oem/group.pub", old_file);
    assert_eq!(verdict(&folder, &new), "older_epoch");
}

#[test]
fn the_member_list_follows_joins_and_revocations() {
    let folder = Folder::new();
    let list = |steps: &[&str]| {
        steps.iter().for_each(|step| folder.run(&format!("group {step}")).assert(0, ""));
        folder.run("group list oem --format csv").out.replace("\r\n", "\n")
    };
    let heading = "member,status,keys,revoked_from\n";
    assert_eq!(list(&["init oem --scheme linkable", "keygen --out id"]), heading);
    let steps = [
        "join oem --member bolt --out 1.key",
        "join oem --member bolt --out 2.key --force",
        "join oem --member acme --out 3.key",
        "invite oem --member cog --identity id.pub --out invitation",
        "revoke oem --member bolt",
    ];
    assert_eq!(
        list(&steps),
        format!("{heading}acme,active,1,\nbolt,revoked,2,2\ncog,invited,0,\n")
    );
    let steps = ["join oem --member bolt --out 4.key --force", "revoke oem --member cog"];
    assert_eq!(list(&steps), format!("{heading}acme,active,1,\nbolt,active,3,\n"));
    folder.run("group list oem --format summary").assert(0, "2 of 2 members");
}
