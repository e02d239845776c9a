use crate::Folder;

#[test]
fn roles_and_deadlines_follow_from_the_operations() {
    let folder = Folder::new();
    let results = folder.run("bench --rounds 1 --format json").json();
    assert_eq!(
        [0, 1].map(|i| results["curves"][i]["curve"].as_str().unwrap()),
        ["nistP256", "secp256k1"]
    );
    for curve in results["curves"].as_array().unwrap() {
        let time = |name: &str| curve["operations_us"][name].as_f64().unwrap();
        let close = |value: &serde_json::Value, expected: f64, by: f64| {
            assert!((value.as_f64().unwrap() - expected).abs() <= by, "{curve}")
        };
        close(
            &curve["roles_us"]["full_sender"],
            time("request") + time("validate") + time("sign"),
            1e-6,
        );
        close(&curve["roles_us"]["receiver"], time("extract") + time("verify"), 1e-6);
        for (deadline, milliseconds) in
            curve["deadlines"].as_array().unwrap().iter().zip([20.0, 100.0, 500.0, 1000.0, 5000.0])
        {
            // Rounded down: a message that is only half verified does not count.
            close(&deadline["cold"], milliseconds * 1000.0 / time("verify_cold") - 0.5, 0.501);
            close(&deadline["warm"], milliseconds * 1000.0 / time("verify_warm") - 0.5, 0.501);
        }
    }
    for (meter, size) in results["pairing"].as_array().unwrap().iter().zip([336, 288]) {
        assert!(
            meter["bytes"]["bbs04_signature"] == size
                && meter["operations_us"]["bbs04_open"].is_number()
        );
    }
    assert_eq!(results["ring"][0]["bytes"]["a_overhead_ring_2"], 14 + 32 + 240);
    assert!(results["ring"][1]["operations_us"]["h_verify_ring_2_batch_64"].is_number());
    assert!(
        results["ring_baseline"]["bytes"]["overhead_with_certificate"].as_u64() > Some(65 + 33)
    );
    folder
        .run("bench --rounds 1 --backend portable --report out.html")
        .assert(0, "20 ms  pre-crash sensing");
    let page = String::from_utf8(folder.read("out.html")).unwrap();
    assert!(page.matches("<svg").count() == 9 && page.contains("bbs04 verify"));
}

/// The figures of a paper's tables.
struct Tables(serde_json::Value);

impl Tables {
    fn of(arguments: &str) -> Self {
        Self(Folder::new().run(&format!("bench --format json --paper {arguments}")).json())
    }

    #[track_caller]
    fn cell(&self, title: &str, row: &str, column: &str) -> &serde_json::Value {
        let tables = self.0["tables"].as_array().unwrap().iter();
        let titled = tables.filter(|it| it["title"].as_str().unwrap().starts_with(title));
        let mut cells = titled.flat_map(|it| it["cells"].as_array().unwrap());
        cells.find(|it| it["row"] == row && it["column"] == column).unwrap()
    }

    #[track_caller]
    fn value(&self, title: &str, row: &str, column: &str, source: &str) -> f64 {
        let cell = self.cell(title, row, column);
        assert_eq!(cell["source"], source);
        cell["value"].as_f64().unwrap()
    }
}

#[test]
fn batches_are_counted_and_timed_beside_the_paper() {
    let tables = Tables::of("batch-ecqv --batch-size 1,20,20 --rounds 4");
    // The paper's own examples for n = 20.
    for (title, published) in
        [("Table 1: validation", [113_660.0, 4800.0]), ("Table 1: ECDSA", [145_920.0, 59_648.0])]
    {
        let theirs = ["paper, one by one", "paper, batch"];
        assert_eq!(theirs.map(|it| tables.value(title, "n = 20", it, "published")), published);
        let counted = |row, column| tables.value(title, row, column, "counted");
        // An unknown point takes 255 doublings of 8 products, and 260 more to decompress.
        assert!((2300.0..6000.0).contains(&counted("n = 1", "one by one")), "{}", tables.0);
        assert!(counted("n = 20", "one by one") > 19.0 * 2300.0);
        assert!(
            (20.0 * 260.0..counted("n = 20", "one by one") / 2.0)
                .contains(&counted("n = 20", "batch"))
        );
    }
    let timed = |column| tables.value("Table 2: ECDSA", "n = 20", column, "measured");
    let gain = tables.value("Table 2: the gain", "n = 20", "ECDSA", "measured");
    assert!((gain - timed("one by one") / timed("batch")).abs() < 1e-6);
    let batch = tables.cell("Table 2: validation", "n = 20", "batch");
    let quartiles =
        ["lower_quartile", "value", "upper_quartile"].map(|it| batch[it].as_f64().unwrap());
    assert!(quartiles.is_sorted());
}

#[test]
fn boards_and_pairings_stand_beside_their_papers() {
    let boards = Tables::of("ecqv-boards --rounds 1 --curve secp256r1,brainpool");
    let ours = |title, row| boards.value(title, row, "this machine", "measured");
    let receiver = ours("Table II:", "Extract") + ours("Table II:", "Verify");
    assert!((ours("Table IV:", "receiver") - receiver).abs() < 1e-6);
    assert_eq!(boards.value("Table II:", "Verify", "M4", "published"), 133.47);
    let on_rpi1 = |row| boards.value("Table VI:", row, "RPi1", "published");
    assert_eq!(
        ["20 ms, full sender", "20 ms, direct sender", "100 ms"].map(on_rpi1),
        [0.0, 1.0, 3.0]
    );
    assert!(ours("Not in the paper", "Sign") > 0.0);

    let pairings = Tables::of("pairings --rounds 1 --curve bn254");
    for row in ["RSA-1024", "RSA-2048", "DSA-1024"] {
        let ours = pairings.value("Tables 2 to 4", row, "ours", "counted");
        assert_eq!(ours, pairings.value("Tables 2 to 4", row, "paper", "published"));
    }
    assert_eq!(pairings.value("Tables 2 to 4", "SGS on BN254", "ours", "counted"), 288.0);
    assert_eq!(pairings.value("Tables 2 and 3", "pairing", "V71 BN254", "published"), 405.0);
}

#[test]
fn rings_come_in_every_format_and_wrong_choices_are_named() {
    let folder = Folder::new();
    let rings = "bench --paper rings --rounds 1 --curve bn254 --ring-size 3,2 --batch-size 2";
    let csv = folder.run(&format!("{rings} --format csv --report out.html")).out;
    assert!(csv.starts_with("table,unit,row,column,source,value,lower_quartile,upper_quartile\n"));
    assert!(csv.contains("Tbp: a pairing,MNT159,published,117.1,,\n"));
    assert!(csv.contains("\"H on bn254, ring of 3\",signature,counted,176.0,,\n"), "{csv}");
    let measured = |line: &&str| line.starts_with("Table VIII") && line.contains("measured");
    assert_eq!(csv.lines().filter(measured).count(), 4);
    let page = String::from_utf8(folder.read("out.html")).unwrap();
    assert!(page.matches("<svg").count() == 7 && page.contains("117.1 *"));
    folder.run(rings).assert(0, "Figure 7: verifying n messages, for a ring of 3");

    for (arguments, cause) in [
        ("--paper rings --ring-size 17", "from 2 to 16"),
        ("--paper batch-ecqv --batch-size 0", "from 1 to 10000"),
        ("--paper pairings --batch-size 2", "no batches"),
        ("--paper batch-ecqv --ring-size 2", "no rings"),
        ("--paper pairings --curve nistP256", "bls12-381 and bn254"),
        ("--paper ecqv-boards --curve secp160r1", "none under 256 bits"),
        ("--curve bn254", "--paper"),
    ] {
        folder.run(&format!("bench {arguments}")).assert(2, cause);
    }
}
