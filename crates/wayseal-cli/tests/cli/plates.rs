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
        assert_eq!(
            run("receive --key b.key --out got --format json one").json()["sender"],
            "DE:B-AB-12"
        );
        assert_eq!(folder.read("got"), folder.read("note"));
        at("01T12:00:31", "receive --key b.key one").assert(1, "stale: it was made 31.000 s ago");
        at("04T00:00:00", "send --key a.key --out late note").assert(1, "ran out at 2026-06-04");
        run("receive --key b.key note").assert(1, "not a plate warning");

        folder.inspect("ca/authority.key", "plate_authority", true);
        assert_eq!(folder.inspect("a.key", "plate_key", true)["plate"], "DE:B-AB-12");
        assert_eq!(folder.inspect("all", "plate_warning", false)["curve"], curve);
        assert_eq!(folder.inspect("one", "plate_warning", false)["content"], "encrypted");
    }
}
