//! CAN logs and databases.

use proptest::prelude::*;
use wayseal_capture::Error;
use wayseal_capture::can::{BitRates, Line, LogReader, read_database};

/// Each entry as a candump line, or its fault.
fn read(log: &[u8]) -> Result<Vec<String>, Error> {
    let mut reader = LogReader::new(log);
    let mut entries = Vec::new();
    loop {
        let before = entries.len();
        reader.read(&mut entries, 3)?;
        if entries.len() == before {
            return Ok(entries
                .into_iter()
                .map(|it| it.frame.map_or_else(|fault| fault, |frame| frame.to_string()))
                .collect());
        }
    }
}

const LOG: &str = "(1700000000.000001) can0 123#0102
(1700000000.500000) vcan1 00000123#
(1700000001.000000) can0 7FF##10102030405060708090A0B0C
(1700000002.000000) can0 1ABCDEF0#R3
(1700000003.000000) can0 20000004#0004000000000000
";

#[test]
fn a_candump_log_is_written_as_it_was_read_however_it_was_saved() {
    let utf16: Vec<u8> =
        format!("\u{feff}{LOG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let untidy = format!(
        "\u{feff}# drive\r\n\r\n{}",
        LOG.to_lowercase().replace('\n', " R\r\n").replace(' ', "\t ")
    );
    for saved in
        [LOG.as_bytes(), &utf16, untidy.as_bytes(), LOG.replace('\n', "\r").trim().as_bytes()]
    {
        assert_eq!(read(saved).unwrap(), LOG.lines().collect::<Vec<_>>());
    }
    let screen = "  can0  123   [2]  01 02\n (1.5)  can0  124  [02]  01 02   '..'\n can0 125 [1] remote request";
    assert_eq!(
        read(screen.as_bytes()).unwrap(),
        ["(0.000000) can0 123#0102", "(1.500000) can0 124##00102", "(0.000000) can0 125#R1"]
    );
}

#[test]
fn an_interface_name_is_written_unchanged_or_refused() {
    for bus in [r"\\.\COM3", "driver's", "Tür"] {
        let line = format!("(1.000000) {bus} 123#01");
        assert_eq!(read(line.as_bytes()).unwrap(), [line]);
    }
    for bus in ["can\u{1b}[2J", "can\0", "can\u{202e}"] {
        let lines = read(format!("(1.0) can0 123#01\n(1.0) {bus} 123#01").as_bytes()).unwrap();
        assert_eq!(lines[1], "line 2 has an interface name that is not printable");
    }
}

#[test]
fn asc_logs_give_their_frames() {
    let log = "date Mon Jun 1 12:00:00 2026
base hex  timestamps absolute
no internal events logged
Begin Triggerblock
 0.000000 Start of measurement
 0.100000 1  1A0   Rx d 2 0A ff  Length = 1 BitCount = 2 ID = 416
 0.150000 1  1A0   TxRq d 2 0A ff
 0.200000 2  1A0x  Tx r 4
 0.250000 1  ErrorFrame
 0.260000 1  Statistic: D 0 R 0
 0.300000 CANFD 1 Rx 1B0 Door 1 0 9 12 1 2 3 4 5 6 7 8 9 a b c 100 200 3000
 0.400000 CANFD 1 Rx 1B1 0 0 1 1 7f 100 200 0
 0.500000 1  1A0   Rx d 2 0A
End TriggerBlock";
    let expected = [
        "(0.100000) can0 1A0#0AFF",
        "(0.200000) can1 000001A0#R4",
        "(0.250000) can0 20000080#0000000000000000",
        "(0.300000) can0 1B0##10102030405060708090A0B0C",
        "(0.400000) can0 1B1#7F",
        "line 13 is cut short, or has a field that is no number",
    ];
    assert_eq!(read(log.as_bytes()).unwrap(), expected);
    let decimal = b"base dec timestamps relative\n1.5 1 256 Rx d 1 255\n0.25 1 16 Rx d 0";
    assert_eq!(read(decimal).unwrap(), ["(1.500000) can0 100#FF", "(1.750000) can0 010#"]);
}

#[test]
fn every_option_of_candump_gives_the_same_frame() {
    for (line, expected) in [
        (
            " (2023-11-14 22:13:20.500000)  can0  123   [2]  01 02",
            "(1700000000.500000) can0 123#0102",
        ),
        (" (000.000120)  can0  123   [2]  01 02", "(0.000120) can0 123#0102"),
        ("can0  TX - -  18EF8183   [1]  03", "(0.000000) can0 18EF8183#03"),
        ("can0  RX B E  123  [02]  01 02", "(0.000000) can0 123##30102"),
        ("can0  123   [2]  41 20   'A '", "(0.000000) can0 123#4120"),
        ("can0  123   [2]  00000001 11111111", "(0.000000) can0 123#01FF"),
        ("can0  123   [3]  43`42`41   `CBA`", "(0.000000) can0 123#414243"),
        ("can0  123   {C}  01 02 03 04 05 06 07 08", "(0.000000) can0 123#0102030405060708"),
        ("\x1b[1m\x1b[31m can0\x1b[0m  123   [1]  01", "(0.000000) can0 123#01"),
        (
            "(1.0) can0 45123#81:07:12345678#1122.33 R",
            "(1.000000) can0 45123#81:07:12345678#112233",
        ),
        ("can0  123 [0002] (45|81:07:12345678) 11 22", "(0.000000) can0 45123#81:07:12345678#1122"),
    ] {
        assert_eq!(read(line.as_bytes()).unwrap(), [expected]);
    }
}

#[test]
fn remarks_keep_their_place_and_a_damaged_frame_is_none() {
    let log = "LOGGING \x07started
 can0 20000004 [1] 00 ERRORFRAME
\tcontroller-problem{rx-error-warning}
 can0 123 [2048] (00|80:00:00000000) 11 22 ...
 can0 12G [1] 00
DROPCOUNT: dropped 1 CAN frame on 'can0' socket (total drops 1)
 can0 123 [";
    let mut reader = LogReader::new(log.as_bytes());
    let mut lines = Vec::new();
    reader.read_lines(&mut lines, 100).unwrap();
    let describe = |line| match line {
        Line::Remark(text) => text,
        Line::Entry(entry) => {
            format!("{} {:?} {:?}", entry.item, entry.frame.err(), entry.cut_line)
        }
    };
    assert_eq!(
        lines.into_iter().map(describe).collect::<Vec<_>>(),
        [
            "LOGGING \u{fffd}started",
            "1 None None",
            "controller-problem{rx-error-warning}",
            "can0 123 [2048] (00|80:00:00000000) 11 22 ...",
            r#"2 Some("line 5 has no CAN ID in hex") None"#,
            "DROPCOUNT: dropped 1 CAN frame on 'can0' socket (total drops 1)",
            r#"3 Some("line 7 is no frame, such as (1700000000.000000) can0 123#0102") Some("can0 123 [")"#,
        ]
    );
}

#[test]
fn a_symbolic_name_is_never_an_id() {
    let log = "base hex
0.1 1 ACC Rx d 1 01 Length = 1 BitCount = 2 ID = 416
0.2 1 AB Rx d 1 01 Length = 1 BitCount = 2 ID = 416x
0.3 1 ACC Rx d 1 01
0.4 1 ACCx Rx d 1 01
0.5 1 AB Rx d 1 01
0.6 CANFD 2 Rx ErrorFrame Not Acknowledge error";
    assert_eq!(
        read(log.as_bytes()).unwrap(),
        [
            "(0.100000) can0 1A0#01",
            "(0.200000) can0 000001A0#01",
            "line 4 has a symbolic name in place of its CAN ID; export the log with numeric IDs",
            "(0.400000) can0 00000ACC#01",
            "(0.500000) can0 0AB#01",
            "(0.600000) can1 20000080#0000000000000000",
        ]
    );
}

#[test]
fn a_stated_id_wins_over_a_name_that_looks_like_a_number() {
    let log = "base hex
0.1 1 2A Rx d 1 01 Length = 0 BitCount = 0 ID = 7
0.2 1 4WD Rx d 1 01 Length = 0 BitCount = 0 ID = 8";
    assert_eq!(read(log.as_bytes()).unwrap(), ["(0.100000) can0 007#01", "(0.200000) can0 008#01"]);
}

#[test]
fn a_damaged_asc_frame_is_no_other_event() {
    const CUT: &str = "is cut short, or has a field that is no number";
    const LACKS: &str = "lacks its CAN ID or its direction, Rx or Tx";
    for (line, fault) in [
        ("1.1 1 124 Rz d 2 01 02", LACKS),
        ("1.1 1 Rx d 2 01 02", LACKS),
        ("1.1 CANFD 1 Rz 123 1 0 1 1 01", LACKS),
        ("1.2 CANFD 1 Rx", CUT),
        ("1.2 1 125", CUT),
        ("1.2 1", CUT),
        ("1.3x 1 126 Rx d 1 01", "has a time that is no number"),
        ("1.4 1 127 Rx d 2 01 02 03", "has more bytes than its length says"),
    ] {
        let log = format!("base hex\n{line}\n");
        assert_eq!(read(log.as_bytes()).unwrap(), [format!("line 2 {fault}")], "{line}");
    }
    let events = "base hex
1.0 1 123 TxRq d 1 01
1.1 CANFD 1 TxRq 123 1 0 1 1 01
1.2 1 Statistic: D 0 R 0
1.3 CAN 1 Status:chip status error active
1.4 1 OverloadFrame
1.5 L1 12 Rx 2 01 02";
    assert_eq!(read(events.as_bytes()).unwrap(), [""; 0]);
}

#[test]
fn a_damaged_candump_frame_is_no_remark_and_no_shorter_frame() {
    const TOO_MANY: &str = "has more bytes than its length says";
    for (line, fault) in [
        ("can0 12G#DEAD", "has no CAN ID in hex"),
        ("can0 124 (2] 01 02", "is no frame, such as (1700000000.000000) can0 123#0102"),
        ("can0 124 [2] 01 02 03 04", TOO_MANY),
        ("can0 124 [0] 01", TOO_MANY),
        ("can0 124 [1] 00000001 11111111", TOO_MANY),
        ("can0 124 [2] 03`02`01", TOO_MANY),
    ] {
        let log = format!("Logger build#12\n{line}\ncan0 123#01\n");
        let expected = [&format!("line 2 {fault}"), "(0.000000) can0 123#01"];
        assert_eq!(read(log.as_bytes()).unwrap(), expected, "{line}");
    }
}

#[test]
fn captures_give_their_frames() {
    use wayseal_testkit::framing::pcap_header;
    let capture = |link_type, packets: &[Vec<u8>]| {
        let record = |packet: &Vec<u8>| {
            let header = [1, 5, packet.len() as u32, packet.len() as u32];
            [header.map(u32::to_le_bytes).as_flattened(), packet].concat()
        };
        read(&[pcap_header(link_type), packets.iter().flat_map(record).collect()].concat())
    };
    let packets = [
        "00000123020000000102000000000000",
        "9abcdef001050000ff",
        "400001230300000000",
        "200000040100000008",
        "0045012381070200785634121122",
        "000001230800000001",
    ];
    assert_eq!(
        capture(227, &packets.map(|it| hex::decode(it).unwrap())).unwrap(),
        [
            "(1.000005) can0 123#0102",
            "(1.000005) can0 1ABCDEF0##1FF",
            "(1.000005) can0 123#R3",
            "(1.000005) can0 20000004#08",
            "(1.000005) can0 45123#81:07:12345678#1122",
            "packet 6 has fewer bytes than its length says",
        ]
    );
    let frame = [0x23, 1, 0, 0, 1, 1, 0, 0, 0xff];
    let cooked = [0x0c, 0x01, 0x0d].map(|protocol| [&[0; 15][..], &[protocol], &frame].concat());
    assert_eq!(
        capture(113, &cooked).unwrap(),
        ["(1.000005) can0 123#FF", "(1.000005) can0 123##1FF"]
    );
    let second_version = [&[0, 0x0c, 0, 0, 0, 0, 0, 7][..], &[0; 12], &frame].concat();
    assert_eq!(capture(276, &[second_version]).unwrap(), ["(1.000005) if7 123#FF"]);
    assert!(
        capture(1, &cooked).unwrap_err().to_string().ends_with("a capture without a CAN frame")
    );
}

#[test]
fn other_loggers_are_refused_by_name() {
    for (file, name) in [
        (&b"LOGG\x90\0\0\0\x05\0"[..], "BLF"),
        (b"MDF     4.10    \0\0", "MDF"),
        (b"1700000000.000000 CXX logger\n1700000000.100000 1R11 174 00 01\n", "CRTD"),
        (b";$FILEVERSION=2.1\n 1 1059.900 DT 1 0300 Rx - 1 00\n", "PEAK TRC"),
        (b"***BUSMASTER Ver 3.2.2***\n", "BusMaster"),
        (b"0.5 some logger 123 00\n0.6 some logger 123 01\n", "line 1 is no frame"),
    ] {
        let refusal = read(file);
        assert!(
            matches!(&refusal, Err(Error::WrongKind(what)) if what.contains(name)),
            "{refusal:?}"
        );
    }
    assert_eq!(read(b"# nothing yet\n").unwrap(), [""; 0]);
    assert_eq!(read(b"base hex\n0.0 Start of measurement\n").unwrap(), [""; 0]);
}

#[test]
fn faults_name_their_line() {
    let entries = read(
        b"(1.0) can0 123#010\r\n\r\n(1.0) can0 123#010203040506070809\r\n(1.0) can0 123#01\r\n",
    )
    .unwrap();
    assert!(
        entries[0].starts_with("line 1 has data")
            && entries[1].starts_with("line 3 has a data length")
    );
    assert!(matches!(read(b"some notes\nand more"), Err(Error::WrongKind(_))));
}

#[test]
fn a_request_with_data_is_a_fault() {
    let log = b"base hex\n0.1 CANFD 1 Rx 4EE 0 0 1 0 100 200 10\n0.2 CANFD 1 Rx 4EE 0 0 1 1 7f 100 200 10";
    assert_eq!(
        read(log).unwrap(),
        ["(0.100000) can0 4EE#R1", "line 3 has a data length that its kind of frame cannot have"]
    );
}

#[test]
fn frame_times_are_the_known_worst_cases() {
    let text = "VERSION \"\"\nNS_ :\nBS_:\nBU_: A\nBO_ 1 Short: 8 A\nBO_ 2147483650 Long: 8 A\n\
        BA_DEF_ BO_ \"GenMsgCycleTime\" INT 0 1000;\nBA_DEF_DEF_ \"GenMsgCycleTime\" 0;\nBA_ \"GenMsgCycleTime\" BO_ 1 10;\n";
    let messages = read_database(text).unwrap();
    let rates = BitRates { nominal: 1_000_000, data: 1_000_000 };
    // Davis et al., "CAN schedulability analysis: refuted, revisited and revised": 55 + 10n and 80 + 10n bits.
    assert_eq!([0, 1].map(|i| (messages[i].seconds_on_bus(rates) * 1e6).round()), [135.0, 160.0]);
    assert_eq!(
        (messages[0].load(rates).map(|it| (it * 1e4).round()), messages[1].load(rates)),
        (Some(135.0), None)
    );
    assert!(matches!(read_database("BO_ nonsense"), Err(Error::WrongKind(_))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same(at in 0..LOG.len(), text in "[0-9a-fR#_.() \\[\\]xé]{0,3}") {
        let changed = format!("(1.0) can0 001#\n{}{text}{}", &LOG[..at], &LOG[at + 1..]);
        for line in read(changed.as_bytes()).unwrap().iter().filter(|it| it.starts_with('(')) {
            prop_assert_eq!(&read(line.as_bytes()).unwrap()[0], line);
        }
    }
}
