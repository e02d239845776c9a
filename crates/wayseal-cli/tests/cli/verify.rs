use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use serde_json::json;
use wayseal_testkit::traffic::Traffic;
use wayseal_testkit::{Draft, NOW, Pki, SECOND, asn, framing, permission, place};

use crate::{Folder, Run, command, repository, run};

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let commands: Vec<_> = readme
        .lines()
        .filter_map(|line| line.strip_prefix("cargo run --release --no-default-features -- "))
        .collect();
    assert_eq!(commands.len(), 2);
    for arguments in commands {
        let run = run(&repository(), arguments);
        assert!(run.status == 0 && readme.contains(&run.out), "{}", run.out);
    }
}

#[test]
fn a_row_has_the_promised_fields() {
    let folder = Folder::new();
    let pki = Pki::default();
    let ssp = Some(asn::ServiceSpecificPermissions::Opaque(vec![1, 0xfe].into()));
    let sender = pki.ca.issue(Draft::end_entity("unit", &[]).permitting(vec![permission(37, ssp)]));
    let denm =
        sender.message(37, NOW + 250_000).at(place(-33.5, 151.25)).payload(&[0xca, 0xfe]).sign();
    folder.write("a.hex", format!("{}\n0381\n", hex::encode(denm)));
    let signer = hex::encode(sender.id());

    let rows = folder.verify("--format jsonl --payload a.hex").rows();
    let first = json!({
        "item": 1, "verdict": "valid", "signature": "valid", "file": "a.hex", "signer": signer, "psid": 37, "ssp": "01fe",
        "time": "2026-06-01T12:00:00.250000Z", "location": { "latitude": -33.5, "longitude": 151.25 }, "reason": null,
        "warnings": ["no_clock"], "payload": "cafe",
        "received": null, "source": null, "interface": 0, "issuer": hex::encode(pki.ca.id()), "message": null,
        "station": null, "latitude": null, "longitude": null, "speed": null, "heading": null, "findings": [],
    });
    let second = json!({
        "item": 2, "verdict": "malformed", "signature": "unchecked", "file": "a.hex", "signer": null, "psid": null,
        "ssp": null, "time": null, "location": null, "reason": "cut short at byte 2 of the SPDU", "warnings": [], "payload": null,
        "received": null, "source": null, "interface": 0, "issuer": null, "message": null,
        "station": null, "latitude": null, "longitude": null, "speed": null, "heading": null, "findings": [],
    });
    assert_eq!(rows, [first, second]);
    assert_eq!(folder.verify("--format jsonl a.hex").rows()[0].get("payload"), None);

    let csv = folder.verify("--format csv a.hex a.hex").out;
    let line = format!(
        "1,valid,valid,a.hex,{signer},37,0x01fe,2026-06-01T12:00:00.250000Z,33.5S 151.25E,,no_clock,,,0,{},,,,,,,",
        hex::encode(pki.ca.id())
    );
    assert_eq!(
        csv.lines().take(2).collect::<Vec<_>>(),
        [
            "item,verdict,signature,file,signer,psid,ssp,time,location,reason,warnings,received,source,\
 interface,issuer,message,station,latitude,longitude,speed,heading,findings",
            &line
        ]
    );
    assert_eq!(csv.lines().count(), 5);
    folder
        .verify("--format table a.hex")
        .assert(1, &format!("1  valid             valid      DENM    {signer}"));
}

#[test]
fn a_row_says_what_the_frame_and_its_payload_hold() {
    let rows = Folder::new().run("verify --format jsonl drive.pcap").rows();
    let fields = "received source message station latitude longitude speed heading findings";
    let expected = json!([
        "2026-06-01T12:00:00.001000Z",
        "02:00:00:00:00:01",
        "BSM",
        2002,
        42.27998,
        -83.7406075,
        10.0,
        90.0,
        ["stale"]
    ]);
    assert_eq!(
        fields.split(' ').map(|name| rows[1][name].clone()).collect::<serde_json::Value>(),
        expected
    );
}

#[test]
fn exit_statuses() {
    let folder = Folder::new();
    let traffic = folder.read("traffic.pcap");
    folder.write("cut.pcap", &traffic[..traffic.len() - 1]);
    folder.write("unsigned.hex", "038001aa");
    folder.write("empty", "");
    folder.verify("traffic.pcap").assert(0, "30 frames, 30 signed, from 3 senders");
    folder.verify("traffic.pcap unsigned.hex traffic.pcap").assert(0, "61 frames, 60 signed");
    folder.verify("faults.pcap").assert(1, "first at item 31");
    folder.verify("unsigned.hex").assert(1, "no signed message");
    folder.verify("--format jsonl empty").assert(1, "no signed message");
    let cut = folder.verify("--format jsonl cut.pcap");
    cut.assert(1, "cut.pcap: cut off in the record that starts at offset");
    assert_eq!(cut.column("verdict"), ["valid"; 29]);
    folder.verify("missing.pcap traffic.pcap").assert(2, "missing.pcap");
    std::fs::create_dir(folder.path().join("bare")).unwrap();
    folder.verify("bare").assert(2, "the folder holds no file");
    folder.verify("root.oer").assert(2, "a file of certificates");
    folder.verify("--at yesterday traffic.pcap").assert(2, "such as 2026");
    folder.verify("--threads 0 traffic.pcap").assert(2, "--threads");
    folder.run("verify --trust traffic.pcap traffic.pcap").assert(2, "not of certificates");
}

#[test]
fn trust_comes_from_files_hex_lines_and_folders() {
    let folder = Folder::new();
    let [root, ca] = ["root.oer", "ca.oer"].map(|name| folder.read(name));
    folder.write(
        "both.txt",
        format!("\u{feff}# ours\r\n{}\r\n\r\n{}\r\n", hex::encode_upper(&ca), hex::encode(&root)),
    );
    folder.write("both.oer", [&ca[..], &root].concat());
    folder.write("certs/region/ca.cert", &ca);
    folder.write("certs/README.txt", "The certificates of our test site.");
    folder.write("cut.oer", &ca[..ca.len() - 1]);
    for options in
        ["--trust both.txt", "--trust both.oer", "--trust ca.oer", "--trust root.oer --certs certs"]
    {
        folder.run(&format!("verify {options} traffic.pcap")).assert(0, "valid");
    }
    folder.run("verify --certs both.txt traffic.pcap").assert(1, "pass it with --trust");
    let missing = format!(
        "Issuer {} is unknown (30 messages): pass its certificate with --certs",
        hex::encode(Pki::default().ca.id())
    );
    folder.run("verify --trust root.oer traffic.pcap").assert(1, &missing);
    folder.run("verify --trust cut.oer traffic.pcap").assert(2, "cut.oer: cut off");
}

#[test]
fn the_summary_explains_clocks() {
    let folder = Folder::new();
    let late: Vec<_> = Traffic::steady(2, 1)
        .seconds(&Pki::default())
        .flatten()
        .map(|(time, spdu)| (time + 3600 * SECOND, spdu))
        .collect();
    folder.write("late.pcap", framing::bsm_pcap(&late));
    folder.verify("late.pcap").assert(1, "senders are 1 h behind the clock");
    folder.verify("--at message late.pcap").assert(0, "Freshness was not checked");
    folder.verify("--at 2026-06-01T14:00:00+02:00 late.pcap").assert(0, "valid");
    assert!(!folder.verify("faults.pcap").out.contains("clock offset"));
}

#[test]
fn one_wrong_clock_is_an_offset_and_one_late_message_from_each_is_not() {
    let folder = Folder::new();
    let traffic: Vec<_> = Traffic::steady(20, 2).seconds(&Pki::default()).flatten().collect();
    let signers = {
        folder.write("all.pcap", framing::bsm_pcap(&traffic));
        folder.verify("--format jsonl all.pcap").column("signer")
    };
    let with_late = |is_late: &dyn Fn(usize) -> bool| {
        let mut traffic = traffic.clone();
        let late = traffic.iter_mut().enumerate().filter(|(index, _)| is_late(*index));
        late.for_each(|(_, (time, _))| *time += 60 * SECOND);
        folder.write("late.pcap", framing::bsm_pcap(&traffic));
        folder.verify("late.pcap")
    };
    with_late(&|index| signers[index] == signers[0]).assert(1, "60.0 s behind the clock");
    with_late(&|index| index >= 300).assert(1, "60.0 s behind the clock");
    let one_each = with_late(&|index| index >= 380);
    one_each.assert(1, "stale");
    assert!(!one_each.out.contains("clock offset"));
}

#[test]
fn a_policy_file_changes_the_rules() {
    let folder = Folder::new();
    let with = |policy: &str| {
        folder.write("policy.toml", policy);
        folder.verify("--policy policy.toml --format jsonl faults.pcap")
    };
    assert_eq!(with("").column("verdict")[31..33], ["replay", "stale"]);
    let lenient =
        "\u{feff}version = 1\r\n\r\n[psid.0x20]\r\npast = \"1 min\"\r\nrepeat = \"warning\"\r\n";
    assert_eq!(with(lenient).column("verdict")[31..33], ["valid", "valid"]);
    assert_eq!(
        with(&lenient.replace("version = 1", "strict = true")).column("verdict")[31..33],
        ["replay", "valid"]
    );
    with("stritc = true").assert(2, "stritc");
    with("version = 2").assert(2, "version 1");
    with("[psid.bsm]").assert(2, "needs a number");
    with("[others]\npast = \"-5s\"").assert(2, "negative");
}

#[test]
fn rows_do_not_depend_on_threads_back_end_tables_or_the_way_in() {
    let folder = Folder::new();
    let mut messages: Vec<_> =
        Traffic::steady(40, 6).seconds(&Pki::default()).flatten().skip(40).collect();
    messages.iter_mut().step_by(97).for_each(|(_, spdu)| *spdu.last_mut().unwrap() ^= 1);
    folder.write("-", framing::bsm_pcap(&messages));
    let rows = |options: &str| {
        let mut command =
            command(folder.path(), &format!("verify --trust ca.oer --format jsonl {options} -"));
        Run::of(command.stdin(File::open(folder.path().join("-")).unwrap()))
    };
    let reference = rows("--threads 1 --backend portable --table-size 0");
    let expected: Vec<_> =
        (0..messages.len()).map(|i| if i % 97 == 0 { "bad_signature" } else { "valid" }).collect();
    assert_eq!(reference.column("verdict"), expected);
    for options in ["--threads 1", "--threads 3", "--threads 2 --backend portable --table-size 2"] {
        assert!(rows(options).out == reference.out, "{options}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    folder.write("many.hex", "038001aa\n".repeat(50_000));
    for arguments in
        ["verify --format jsonl many.hex", "verify --format csv many.hex", "inspect many.hex"]
    {
        let mut child = command(folder.path(), arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(1), vec![]));
    }
}

#[test]
#[cfg(unix)]
fn file_names_stay_text() {
    let folder = Folder::new();
    let name = "=cmd|'\x1b[2J',x";
    folder.write(name, folder.read("faults.pcap"));
    let with = |format: &str| folder.verify(&format!("--format {format} {name} {name}.missing"));
    with("csv").assert(2, "\"'=cmd|'\\u{1b}[2J',x\"");
    assert!(
        ["summary", "table", "jsonl", "csv"]
            .map(with)
            .iter()
            .all(|run| !run.out.contains('\x1b') && !run.err.contains('\x1b'))
    );
}
