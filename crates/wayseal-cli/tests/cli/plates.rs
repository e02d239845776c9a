use crate::Folder;

#[test]
fn warnings_on_both_curves() {
    for curve in ["bls12-381", "bn254"] {
        let folder = Folder::new();
        let at = |time: &str, arguments: &str| {
            folder.run(&format!("plate {arguments} --at 2026-06-{time}Z"))
        };
        let run = |arguments: &str| at("01T12:00:00", arguments);
        run(&format!("init ca --curve {curve}")).assert(0, "");
        run("issue ca --plate de:b-ab.12 --out a.key").assert(0, "valid until 2026-06-04T00:00:00");
        run("issue ca --plate DE:M-XY-99 --out b.key").assert(0, "");
        run("issue ca --plate DE:X-1 --out b.key").assert(2, "--force");
        run("issue ca --plate B-AB-12 --out c.key")
            .assert(2, "a jurisdiction, a colon and a number");
        run("init ca").assert(2, "--force");

        folder.write("note", b"\x1b[2Jice\xff\nahead");
        run("send --key a.key --out b.key note").assert(2, "holds secrets");
        run("send --key a.key --out all note").assert(0, "");
        run("send --key a.key --to DE:m_xy_99 --out one note").assert(0, "");
        assert_eq!(run("receive --key b.key all").out, "DE:B-AB-12\n\\u{1b}[2Jice\\xff\nahead\n");
        run("receive --key b.key all").assert(1, "replay");
        run("receive --key a.key all").assert(0, "ice");
        // A warning that was not delivered is not a replay.
        run("receive --key b.key --out absent/got one").assert(2, "absent/got");
        folder.run_unheard("plate receive --key b.key one --at 2026-06-01T12:00:00Z").assert(1, "");
        assert_eq!(
            run("receive --key b.key --out got --format json one").json()["sender"],
            "DE:B-AB-12"
        );
        assert_eq!((folder.read("got"), folder.mode("got")), (folder.read("note"), 0o600));
        at("01T12:00:31", "receive --key b.key one").assert(1, "stale: it was made 31.000 s ago");
        at("04T00:00:00", "send --key a.key --out late note").assert(1, "ran out at 2026-06-04");
        run("receive --key b.key note").assert(1, "not a plate warning");

        folder.inspect("ca/authority.key", "plate_authority", true);
        assert_eq!(folder.inspect("a.key", "plate_key", true)["plate"], "DE:B-AB-12");
        assert_eq!(folder.inspect("all", "plate_warning", false)["curve"], curve);
        assert_eq!(folder.inspect("one", "plate_warning", false)["content"], "encrypted");
    }
}

#[test]
fn plates_that_look_the_same_are_the_same() {
    let folder = Folder::new();
    folder.run("plate init ca").assert(0, "");
    let issue =
        |plate: &str| folder.run(&format!("plate issue ca --force --out k --plate {plate}"));
    // Cyrillic, Greek in lower case, and full-width.
    for plate in [
        "DE:\u{412}-\u{410}\u{412}-12",
        "D\u{395}:\u{3b2}-\u{3b1}\u{3b2}-12",
        "DE:\u{ff22}-AB-\u{ff11}2",
    ] {
        issue(plate).assert(0, "Issued DE:B-AB-12,");
    }
    // Lisu, a Bengali four, and a Japanese length mark.
    for plate in ["DE:\u{a4d0}-AB-12", "DE:B-AB-\u{9ea}", "DE:B\u{30fc}AB-12"] {
        issue(plate).assert(2, "none of them");
    }
    for plate in ["DE:MÜ-IO-10", "CN:京A-12345", "GR:AΛΣ-12"] {
        issue(plate).assert(0, plate);
    }
}

#[test]
fn a_channel_opens_once_and_takes_each_record_once() {
    for curve in ["bls12-381", "bn254"] {
        let folder = Folder::new();
        let run =
            |arguments: &str| folder.run(&format!("plate {arguments} --at 2026-06-01T12:00:00Z"));
        run(&format!("init ca --curve {curve}")).assert(0, "");
        for name in ["a", "b", "c"] {
            run(&format!("issue ca --plate DE:{name}-1 --out {name}.key")).assert(0, "");
        }
        let call = "call --key a.key --to DE:B-1 --channel";
        run(&format!("{call} a --out a")).assert(2, "the same file");
        run(&format!("{call} a.key --force --out call")).assert(2, "is an input");
        run(&format!("{call} a --out call")).assert(0, "");
        run(&format!("{call} a --out other")).assert(2, "--force");
        run(&format!("{call} a --out call --force")).assert(0, "");
        run(&format!("{call} second --out other")).assert(0, "");
        run("seal --channel a call").assert(2, "has not been finished");

        run("answer --key c.key --channel c --out answer call").assert(1, "bad_signature");
        assert!(!folder.has("c"));
        run("answer --key b.key --channel b --out answer call").assert(0, "DE:A-1");
        run("finish --key a.key --channel second answer").assert(1, "bad_signature");
        run("finish --key a.key --channel a call").assert(1, "another kind");
        run("finish --key a.key --channel a answer").assert(0, "DE:B-1");
        // Finishing again would start the counters again, under the same keys.
        run("finish --key a.key --channel a answer").assert(2, "open already");

        folder.write("note", "ice");
        run("seal --channel a --out a note").assert(2, "");
        for record in ["1", "2", "3"] {
            run(&format!("seal --channel a --out {record} note")).assert(0, "");
        }
        assert_ne!(folder.read("1")[8..], folder.read("2")[8..]);
        run("open --channel a 2").assert(1, "encrypted");
        run("open --channel b --out absent/got 2").assert(2, "absent/got");
        assert_eq!(run("open --channel b 2").out, "DE:A-1\nice\n");
        run("open --channel b 2").assert(1, "replay");
        run("open --channel b 1").assert(1, "replay");
        assert_eq!(run("open --channel b --format json 3").json()["payload"], "696365");
        run("seal --channel b --out back note").assert(0, "");
        assert_eq!(run("open --channel a back").out, "DE:B-1\nice\n");
        folder.inspect("a", "plate_channel", true);
    }
}
