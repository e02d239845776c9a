//! Choosing, grouping and exporting rows.

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn filters_choose_rows_and_leave_the_exit_status_alone() {
    let folder = Folder::new();
    let first = folder.verify("--format jsonl drive.pcap").column("signer")[0].to_uppercase();
    for (filter, items) in [
        ("--verdict not_permitted", vec![19, 22]),
        ("--verdict valid,stale --item 1-2,19", vec![1, 2]),
        ("--finding id_outlives_pseudonym --item 1-24", vec![21, 24]),
        (&format!("--signer {first} --psid 0x20 --item 1-7"), vec![1, 4, 7]),
        ("--psid 36", vec![]),
    ] {
        let run = folder.verify(&format!("--format jsonl {filter} drive.pcap"));
        let shown: Value = run.rows().iter().map(|row| row["item"].clone()).collect();
        assert_eq!((run.status, shown), (1, json!(items)), "{filter}");
    }
    folder.verify("--verdict fine drive.pcap").assert(2, "it is one of not_v2x, unsigned");
    folder.verify("--item 9-3 drive.pcap").assert(2, "items count upwards");
}

#[test]
fn each_sender_has_a_row_with_its_clock() {
    let rows = Folder::new().run("verify --by sender --format jsonl drive.pcap").rows();
    let brief =
        |row: &Value| json!([row["types"], row["messages"], row["clock_offset"], row["findings"]]);
    let expected = json!([
        [["BSM", "SPaT"], 10, 0.002, ["not_permitted", "wrong_message_type"]],
        [["BSM"], 10, 45.0, ["stale"]],
        [["BSM"], 6, 0.002, []],
        [["BSM"], 4, 0.002, ["id_outlives_pseudonym"]],
    ]);
    assert_eq!(rows.iter().map(brief).collect::<Value>(), expected);
}

#[test]
fn geojson_is_one_collection_for_any_number_of_rows_and_inputs() {
    let folder = Folder::new();
    folder.run("simulate --out s --vehicles 20 --seconds 2").assert(0, "");
    for (arguments, count) in [
        ("drive.pcap traffic.pcap", 58),
        ("s/traffic.pcap", 400),
        ("--by sender drive.pcap", 4),
        ("--psid 1 drive.pcap", 0),
        ("missing.pcap", 0),
    ] {
        let collection = folder.verify(&format!("--format geojson {arguments}")).json();
        assert_eq!(collection["features"].as_array().unwrap().len(), count, "{arguments}");
    }
    let first = &folder.verify("--format geojson traffic.pcap").json()["features"][0];
    assert_eq!(first["geometry"], json!({ "type": "Point", "coordinates": [-83.74, 42.28] }));
    assert_eq!(first["properties"]["station"], 1001);
}

#[test]
fn a_folder_is_an_input() {
    let folder = Folder::new();
    folder.write("day/notes.txt", "The weather was fine.");
    folder.verify("day").assert(2, "no file in the folder holds messages");
    folder.write("day/b/late.pcap", folder.read("traffic.pcap"));
    folder.write("day/a.pcap", folder.read("traffic.pcap"));
    let run = folder.verify("--format jsonl day");
    run.assert(0, "skipping day/notes.txt");
    assert_eq!(run.column("file"), [["day/a.pcap"; 30], ["day/b/late.pcap"; 30]].concat());
}

#[test]
fn an_annotated_copy_verifies_alike_and_replaces_no_capture() {
    let folder = Folder::new();
    for _ in 0..2 {
        folder.verify("--annotate out.pcapng drive.pcap").assert(1, "not_permitted");
    }
    let verdicts = |file| folder.verify(&format!("--format jsonl {file}")).column("verdict");
    assert_eq!(verdicts("out.pcapng"), verdicts("drive.pcap"));
    let before = folder.read("traffic.pcap");
    folder.verify("--annotate traffic.pcap drive.pcap").assert(2, "choose another name");
    folder.verify("--annotate traffic.pcap traffic.pcap").assert(2, "is an input");
    folder.verify("--annotate z --report ./z drive.pcap").assert(2, "different files");
    folder.write("can.log", "(1.0) can0 123#01");
    folder.verify("--annotate can.log drive.pcap").assert(2, "choose another name");
    folder.verify("--annotate x.pcapng -").assert(2, "reads each input twice");
    assert_eq!(folder.read("traffic.pcap"), before);
}

#[test]
#[ignore = "needs tshark"]
fn wireshark_filters_on_verdicts_and_findings() {
    let folder = Folder::new();
    folder.verify("--annotate out.pcapng drive.pcap");
    folder
        .write("w.lua", std::fs::read(crate::repository().join("wireshark/wayseal.lua")).unwrap());
    let filter = r#"wayseal.verdict == "not_permitted" && wayseal.finding == "wrong_message_type""#;
    let run = folder.shell(&format!(
        "tshark -X lua_script:w.lua -r out.pcapng -Y '{filter}' -T fields -e frame.number"
    ));
    assert_eq!(run.out, "19\n22\n", "{}", run.err);
}
