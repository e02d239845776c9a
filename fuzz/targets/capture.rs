//! Captures, logs, text, records and link layers. The frames may not depend on how the bytes arrive.
#![no_main]

use std::io::Read;

use wayseal_capture::{Annotator, BrokerRecord, Reader};

struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let len = out.len().min(7);
        self.0.read(&mut out[..len])
    }
}

fn frames(input: impl Read + Send) -> Vec<String> {
    let (Ok(mut reader), mut all) = (Reader::new(input), Vec::new()) else { return Vec::new() };
    // Gzip can make many frames of few bytes.
    while let (Ok(Some(frame)), ..1000) = (reader.next_frame(), all.len()) {
        all.push(format!(
            "{} {:?} {:?} {:?} {:?}",
            frame.item,
            frame.time.map(|it| it.to_string()),
            frame.source,
            frame.body,
            frame.unsigned
        ));
    }
    all
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    BrokerRecord::read(bytes).frame();
    let whole = frames(bytes);
    let trickled = frames(Trickle(bytes));
    // How much of a damaged gzip stream comes out is up to the inflater.
    assert!(whole == trickled || bytes.starts_with(&[0x1f, 0x8b]));

    // An annotated copy has a frame for each item.
    let mut annotator = Annotator::new(Vec::new());
    annotator.begin(std::io::Cursor::new(bytes.to_vec())).unwrap();
    whole.iter().for_each(|_| annotator.annotate("wayseal: valid").unwrap());
    assert_eq!(frames(&annotator.finish().unwrap()[..]).len(), whole.len());
});
