//! CAN logs and captures, DBC files and plates. What is written must read the same again.
#![no_main]

use wayseal_capture::can::{BitRates, Frame, LogReader, read_database};
use wayseal_pairing::plate::Plate;

fn frames(bytes: &[u8]) -> Vec<Frame> {
    let mut entries = Vec::new();
    // The entries before an error count too.
    let _ = LogReader::new(bytes).read(&mut entries, 1000);
    entries.into_iter().filter_map(|entry| entry.frame.ok()).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for frame in frames(bytes) {
        let again = frames(frame.to_string().as_bytes());
        assert_eq!(
            (&again[0].bus, again[0].id, again[0].kind, &again[0].data),
            (&frame.bus, frame.id, frame.kind, &frame.data)
        );
    }
    let text = String::from_utf8_lossy(bytes);
    for message in read_database(&text).unwrap_or_default() {
        assert!(message.seconds_on_bus(BitRates { nominal: 500_000, data: 2_000_000 }) > 0.0);
    }
    for plate in text.lines().filter_map(|line| line.parse::<Plate>().ok()) {
        assert_eq!(plate.to_string().parse(), Ok(plate));
    }
});
