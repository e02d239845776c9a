//! CAN logs and databases.

use proptest::prelude::*;
use wayseal_capture::Error;
use wayseal_capture::can::{BitRates, LogReader, read_database};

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
        "(0.300000) can0 1B0##10102030405060708090A0B0C",
        "(0.400000) can0 1B1#7F",
        "line 13 is cut short, or has a field that is no number",
    ];
    assert_eq!(read(log.as_bytes()).unwrap(), expected);
    let decimal = b"base dec timestamps relative\n1.5 1 256 Rx d 1 255\n0.25 1 16 Rx d 0";
    assert_eq!(read(decimal).unwrap(), ["(1.500000) can0 100#FF", "(1.750000) can0 010#"]);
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
