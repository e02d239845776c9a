use std::collections::BTreeSet;
use std::time::Instant;

use crate::{Folder, Run, command};

const LOG: &str = "(1.000000) can0 100#01\n(2.000000) can0 200#0203\n(3.000000) can0 100#04\n(4.000000) can0 300#R\n";

fn keyed(options: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("can keygen --out ecu {options}")).assert(0, "");
    folder.write("drive.log", LOG);
    folder
}

fn sign(folder: &Folder, arguments: &str) -> String {
    let run = folder.run(&format!("can sign {arguments}"));
    run.assert(0, "");
    folder.write("signed.log", &run.out);
    run.out
}

fn verify(folder: &Folder, arguments: &str) -> Run {
    folder.run(&format!("can verify --format jsonl {arguments} signed.log"))
}

#[test]
fn counters_go_on_across_runs_on_both_curves() {
    for (curve, key_len) in [("bls12-381", 192), ("BN254", 128)] {
        let folder = keyed(&format!("--curve {curve}"));
        let first = sign(&folder, "--key ecu.key drive.log");
        verify(&folder, "--public ecu.pub --state seen").assert(0, "");
        let second = sign(&folder, "--key ecu.key drive.log");
        folder.write("signed.log", second.clone() + &first + &second.replace("can0", "can1"));
        let run = verify(&folder, "--public ecu.pub --state seen");
        let expected = ["valid", "replay", "bad_signature"].map(|it| [it, it, it, "unsigned"]);
        assert_eq!(
            (run.status, run.column("verdict")),
            (1, expected.concat().iter().map(|it| it.to_string()).collect())
        );
        assert_eq!([0, 1, 2].map(|row| run.rows()[row]["counter"].clone()), [3, 2, 4]);

        let public = folder.inspect("ecu.pub", "bls_public_key", false)["public_key"].clone();
        assert_eq!(public.as_str().unwrap().len(), key_len);
        let shown = folder.inspect("ecu.key", "bls_secret_key", true);
        assert!(
            shown["public_key"] == public
                && !shown.to_string().contains(&hex::encode(&folder.read("ecu.key")[8..]))
        );
        folder.inspect("ecu.key.counters", "state", true);
        assert_eq!(folder.inspect("signed.log", "can_log", false)["frames"], 12);
    }
}

#[test]
fn mistakes_are_named_and_lose_nothing() {
    let folder = keyed("");
    let key = folder.read("ecu.key");
    folder.run("can keygen --out ecu").assert(2, "--force");
    folder
        .run("can sign --key ecu.pub drive.log")
        .assert(2, "this is a BLS public key, not a BLS secret key");
    folder.run("can sign --key ecu.key traffic.pcap").assert(2, "not a candump or ASC log");
    folder
        .run("can verify --public ecu.pub --state ecu.key drive.log")
        .assert(2, "not a Wayseal state file");
    folder.run("can verify --public ecu.pub drive.log").assert(1, "no signed message");
    folder.run("can verify --public ecu.pub absent.log").assert(2, "absent.log");
    folder.write("long.log", format!("{LOG}(5.0) can0 7FF##0{}", "11".repeat(16)));
    folder
        .run("can sign --key ecu.key long.log")
        .assert(2, "frame 5: can0 7FF has 16 bytes, and only 12 fit");
    assert_eq!(folder.read("ecu.key"), key);

    folder.write("odd.log", "(1.0) =cmd|x 100#01\n(1.0) =cmd|\x1b[2J 100#01\n");
    let csv = folder.run("can verify --public ecu.pub --format csv odd.log").out;
    assert!(csv.contains(",'=cmd|") && !csv.contains('\x1b'), "{csv}");
    assert!(csv.contains("line 2 has an interface name that is not printable"), "{csv}");
}

#[test]
fn what_is_no_frame_passes_through_or_is_reported() {
    let folder = keyed("");
    folder.write(
        "screen.log",
        "=~= log =~=\n can0 100 [1] 01\n(1.0) can0 00100#80:00:00000001#11\n can0 100 [",
    );
    let run = folder.run("can sign --key ecu.key screen.log");
    run.assert(0, "the log is cut off, and line 4");
    let lines: Vec<_> = run.out.lines().collect();
    assert!(lines.len() == 4 && lines[1].starts_with("(0.000000) can0 100##101"), "{lines:?}");
    assert_eq!(
        [lines[0], lines[2], lines[3]],
        ["=~= log =~=", "(1.000000) can0 00100#80:00:00000001#11", "# can0 100 ["]
    );
    folder.write("signed.log", &run.out);
    assert_eq!(verify(&folder, "--public ecu.pub").column("verdict"), ["valid", "unsigned"]);

    folder.write(
        "bus.asc",
        "base hex\n0.1 1 100 Rx d 1 01\n0.2 1 ErrorFrame\n0.3 1 Statistic: D 0\n",
    );
    let run = folder.run("can sign --key ecu.key bus.asc");
    run.assert(0, "left out: 1");
    assert!(run.out.ends_with("\n(0.200000) can0 20000080#0000000000000000\n"), "{}", run.out);
    folder.write("names.asc", "base hex\n0.1 1 ACC Rx d 1 01");
    folder.run("can sign --key ecu.key names.asc").assert(2, "line 2 has a symbolic name");
    folder.write("damaged.log", format!("(0.5) can0 100#0\n{LOG}"));
    folder.run("can sign --key ecu.key damaged.log").assert(2, "frame 1: line 1 has data");
}

#[test]
fn a_configuration_gives_each_id_its_key_and_length() {
    let folder = keyed("");
    folder.run("can keygen --out keys/door").assert(0, "");
    folder.write("bus.toml", "\u{feff}[id.0x100]\r\nkey = 'keys/door'\r\nlength = 1\r\n");
    assert!(sign(&folder, "--config bus.toml drive.log").contains("can0 200#0203\n"));
    let run = verify(&folder, "--config bus.toml");
    assert_eq!(run.column("verdict"), ["valid", "unsigned", "valid", "unsigned"]);
    assert!(run.status == 0 && run.rows()[2]["payload"] == "04");
    sign(&folder, "--config bus.toml --key ecu.key drive.log");
    assert_eq!(
        verify(&folder, "--public ecu.pub").column("verdict")[..2],
        ["bad_signature", "valid"]
    );
    folder
        .run("can verify --config bus.toml drive.log")
        .assert(1, "frame 1: malformed: a signed frame has 64 bytes");
    for (section, fault) in [
        (
            "[id.200]\nkey = 'ecu'\nlength = 1",
            "frame 2: can0 200 has 2 bytes, and its configured length is 1",
        ),
        ("[id.200]\nkey = 'ecu'\nlength = 13", "only 12 bytes fit"),
        ("[id.200]\nkey = 'ecu'\n[id.0X200]\nkey = 'ecu'", "twice"),
        ("[id.door]\nkey = 'ecu'", "needs a CAN ID in hex"),
    ] {
        folder.write("bad.toml", section);
        folder.run("can sign --config bad.toml drive.log").assert(2, fault);
    }
}

#[test]
fn no_counter_is_used_twice_despite_kills_and_rivals() {
    let folder = keyed("");
    let arguments = "can sign --key ecu.key drive.log";
    folder.write("drive.log", "(1.0) can0 100#01\n".repeat(1200));
    let start = Instant::now();
    let mut logs = vec![sign(&folder, "--key ecu.key drive.log").into_bytes()];
    let whole = start.elapsed();
    logs.extend((0..10).map(|step| folder.interrupt(arguments, whole * step / 10)));
    let rivals = [(); 2].map(|()| {
        let mut command = command(folder.path(), arguments);
        std::thread::spawn(move || command.output().unwrap().stdout)
    });
    logs.extend(rivals.map(|rival| rival.join().unwrap()));
    let lines: Vec<_> = logs
        .iter()
        .flat_map(|log| log.split_inclusive(|&it| it == b'\n'))
        .filter(|it| it.ends_with(b"\n"))
        .collect();
    // The frames are all alike, so only a repeated counter would repeat a line.
    assert!(lines.len() >= 3600 && lines.iter().collect::<BTreeSet<_>>().len() == lines.len());
}

#[test]
fn real_logs_and_databases() {
    let Some(data) = wayseal_testkit::reference_data("real CAN files") else { return };
    let folder = keyed("");
    let file = |name: &str| data.join("corpus/can").join(name).display().to_string();
    sign(&folder, &format!("--key ecu.key {}", file("classic-traffic-2014.log")));
    folder.run("can verify --public ecu.pub signed.log").assert(0, "valid                6158");
    for (name, frames, fault) in
        [("fd-excerpt.log", 3, "102 has 48 bytes"), ("fd-64-bytes.asc", 2, "4EE has 64 bytes")]
    {
        assert_eq!(
            folder.run(&format!("inspect --format json {}", file(name))).json()["frames"],
            frames
        );
        folder.run(&format!("can sign --key ecu.key {}", file(name))).assert(2, fault);
    }
    folder.run(&format!("can fit {}", file("fd-attributes.dbc"))).assert(0, "4 of 5 messages fit");
    assert_eq!(
        folder.run(&format!("can fit --format jsonl {}", file("vw-mqb.dbc"))).rows().len(),
        113
    );
}

#[test]
fn signing_adds_to_the_bus_load() {
    let folder = Folder::new();
    let text = "VERSION \"\"\nNS_ :\nBS_:\nBU_: A\nBO_ 1 Door: 8 A\nBO_ 2 Camera: 16 A\n\
        BA_DEF_ BO_ \"GenMsgCycleTime\" INT 0 1000;\nBA_ \"GenMsgCycleTime\" BO_ 1 10;\n";
    folder.write("bus.dbc", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    // 135 bits at 500 kbit/s become 34 at that speed and 678 at 2 Mbit/s.
    folder.run("can fit bus.dbc").assert(0, "from 2.7% to 4.1%");
    let fits = |curve| {
        folder.run(&format!("can fit --format jsonl --curve {curve} bus.dbc")).rows()[1]["fits"]
            .clone()
    };
    assert_eq!(["bls12-381", "bn254"].map(fits), [false, true]);

    // Without the rate switch, all 712 bits go at 500 kbit/s.
    let switch = "BA_DEF_ BO_ \"CANFD_BRS\" ENUM \"0\",\"1\";\n";
    for (attributes, load) in [
        ("BA_ \"CANFD_BRS\" BO_ 1 0;\n", "14.2%"),
        ("BA_DEF_DEF_ \"CANFD_BRS\" \"0\";\n", "14.2%"),
        ("BA_DEF_DEF_ \"CANFD_BRS\" \"0\";\nBA_ \"CANFD_BRS\" BO_ 1 1;\n", "4.1%"),
    ] {
        folder.write("bus.dbc", format!("{text}{switch}{attributes}"));
        folder.run("can fit bus.dbc").assert(0, &format!("from 2.7% to {load}"));
    }
}

#[test]
fn an_id_that_was_signed_stays_signed_and_unwritten_rows_move_no_counter() {
    let folder = keyed("");
    let signed = sign(&folder, "--key ecu.key drive.log");
    folder.write(
        "signed.log",
        format!("(0.5) can0 100#09\n{signed}(5.0) can0 100#09\n(6.0) can0 101#09\n"),
    );
    for format in ["summary", "jsonl"] {
        let run = folder.run_unheard(&format!(
            "can verify --public ecu.pub --state seen --format {format} signed.log"
        ));
        run.assert(1, "");
    }
    assert_eq!(
        verify(&folder, "--public ecu.pub --state seen").column("verdict"),
        ["unsigned", "valid", "valid", "valid", "unsigned", "malformed", "unsigned"]
    );
    assert_eq!(verify(&folder, "--public ecu.pub --state seen").column("verdict")[0], "malformed");
}

#[test]
fn a_key_does_not_sign_without_its_own_counters() {
    let folder = keyed("");
    folder.write("moved.key", folder.read("ecu.key"));
    folder.run("can sign --key moved.key drive.log").assert(2, "moved.key.counters is missing");
    folder.run("can keygen --out other").assert(0, "");
    folder.write("moved.key.counters", folder.read("other.key.counters"));
    folder.run("can sign --key moved.key drive.log").assert(2, "belongs to another key");
    sign(&folder, "--first-use --key moved.key drive.log");
}
