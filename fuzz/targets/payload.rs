//! The reader of J2735 and ETSI messages.
#![no_main]

use wayseal::payload::{etsi_message, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::hint::black_box(etsi_message(bytes));
    let Some(contents) = read(bytes) else { return };
    if let Some((latitude, longitude)) = contents.position.map(|it| it.degrees()) {
        assert!(latitude.abs() <= 90.0 && longitude.abs() <= 180.0);
    }
    assert!(contents.heading_degrees().is_none_or(|it| it <= 360.0));
    assert_eq!(contents.lacking_in(&[0xff; 5]), None);
    std::hint::black_box(contents.lacking_in(&[]).map(|it| it.to_string()));
    // Bytes at the end must not hide a message from the checks.
    assert_eq!(read(&[bytes, &[0xff]].concat()).map(|it| it.kind), Some(contents.kind));
});
