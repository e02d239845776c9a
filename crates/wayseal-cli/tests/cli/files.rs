//! How output is written, and how names are shown.

use std::os::unix::fs::FileTypeExt;

use crate::Folder;

const VERIFY: &str = "wayseal verify --trust root.oer --certs ca.oer traffic.pcap";

#[test]
fn a_pipe_or_a_link_is_written_through_and_an_input_never() {
    let folder = Folder::new();
    folder
        .shell(&format!("mkfifo pipe; cat pipe > copy & {VERIFY} --report pipe; wait"))
        .assert(0, "");
    assert!(folder.path().join("pipe").metadata().unwrap().file_type().is_fifo());
    assert!(folder.read("copy").starts_with(b"<!"));
    folder
        .shell(&format!("ln -s page link; {VERIFY} --report link && {VERIFY} --report link"))
        .assert(0, "");
    assert!(folder.path().join("link").is_symlink() && folder.read("page").starts_with(b"<!"));

    folder.shell("wayseal group init g && wayseal group join g --member m --out m.key && ln ca.oer alias").assert(0, "");
    folder.run("group join g --member n --force --out g/group.db").assert(2, "holds secrets");
    let image = folder.read("ca.oer");
    for name in ["ca.oer", "alias"] {
        let sign = "update sign --key m.key --group g/group.pub --target t --version 1";
        folder.run(&format!("{sign} --signature {name} ca.oer")).assert(2, "is an input");
        folder.shell(&format!("{VERIFY} --report {name}")).assert(2, "is an input");
    }
    assert_eq!(folder.read("ca.oer"), image);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_plaintext_is_private() {
    let folder = Folder::new();
    folder
        .shell("wayseal pki init p && wayseal pki provision p --application --vehicle rsu")
        .assert(0, "");
    let sign = "wayseal sign --wallet p/wallets/rsu.wallet --out signed";
    folder.shell(&format!("{sign} ca.oer")).assert(0, "");
    let old = folder.read("signed");
    folder
        .shell(&format!("trap '' XFSZ; ulimit -f 2; {sign} traffic.pcap"))
        .assert(2, "signed: File too large");
    assert_eq!(folder.read("signed"), old);

    folder
        .shell("mkdir to; cp p/wallets/rsu.oer to; wayseal encrypt --to to --out to/rsu.oer ca.oer")
        .assert(2, "is an input");
    folder.run("encrypt --to p/wallets/rsu.oer --out secret ca.oer").assert(0, "");
    folder.write("plain", "an older file that anyone could read");
    folder.run("decrypt --wallet p/wallets/rsu.wallet --out plain secret").assert(0, "");
    assert_eq!((folder.mode("plain"), folder.read("plain")), (0o600, folder.read("ca.oer")));
}

#[test]
fn an_error_is_said_once_and_a_name_stays_text() {
    let folder = Folder::new();
    for option in ["--trust", "--certs", "--crl", "--policy"] {
        let run = folder.run(&format!("verify {option} absent traffic.pcap"));
        assert_eq!(run.err, "wayseal: absent: No such file or directory (os error 2)\n");
    }
    let name = "a\x1b[2J\u{9b}\u{202e}b";
    folder.write(name, folder.read("traffic.pcap"));
    for arguments in [
        "verify --format jsonl @",
        "verify --format csv @",
        "verify @",
        "verify @.absent",
        "verify --at @ x",
        "inspect @",
    ] {
        let run = folder.run(&arguments.replace('@', name));
        assert!(!(run.out + &run.err).contains(['\x1b', '\u{9b}', '\u{202e}']), "{arguments}");
    }
    assert_eq!(folder.run(&format!("verify --format jsonl {name}")).column("file")[0], name);
}

#[test]
fn a_pkis_public_files_replace_no_key_of_a_pairing_scheme() {
    let folder = Folder::new();
    folder.run("can keygen --out ecu").assert(0, "Wrote");
    folder.write("p/crl.oer", folder.read("ecu.key"));
    folder.run("pki init p").assert(2, "crl.oer is a file of the pairing schemes");
    assert_eq!(folder.read("p/crl.oer"), folder.read("ecu.key"));
}

#[test]
fn a_damaged_state_is_no_verdict_on_the_input() {
    let folder = Folder::new();
    let send = "wayseal plate init a && wayseal plate issue a --plate DE:B1 --out car.key &&
        echo ice | wayseal plate send --key car.key --out warning -";
    folder.shell(send).assert(0, "Issued");
    let receive = "plate receive --key car.key --state seen warning";
    folder.run(receive).assert(0, "ice");
    let state = rusqlite::Connection::open(folder.path().join("seen")).unwrap();
    state.execute("UPDATE records SET value = x'00'", []).unwrap();
    folder.run(receive).assert(2, "the state is damaged");
}
