//! A small receiver that hears the sample messages changed, repeated, out of order and at odd times.
#![no_main]

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use wayseal::ec::Backend;
use wayseal::wire::Spdu;
use wayseal::{Capacity, Message, Receiver, Time, Trust, Verdict, Warning};
use wayseal_capture::{Body, Reader};

static SAMPLES: LazyLock<Vec<(i64, Vec<u8>)>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for capture in [
        &include_bytes!("../../samples/traffic.pcap")[..],
        include_bytes!("../../samples/faults.pcap"),
    ] {
        let mut reader = Reader::new(capture).unwrap();
        while let Some(frame) = reader.next_frame().unwrap() {
            if let Body::Spdu { bytes, .. } = frame.body {
                all.push((frame.time.unwrap().to_unix_micros(), bytes.to_vec()));
            }
        }
    }
    all
});

/// Its chain is checked once, and not for each input.
static TRUST: LazyLock<Trust> = LazyLock::new(|| {
    let mut capacity = Capacity::default();
    capacity.authorities = 4;
    let mut trust = Trust::new(capacity).unwrap();
    trust.add_anchor(include_bytes!("../../samples/root.oer")).unwrap();
    trust.add_certificate(include_bytes!("../../samples/ca.oer")).unwrap();
    trust.prepare(Time::from_unix_micros(SAMPLES[0].0));
    trust
});

fn receiver(room: u8, backend: Backend) -> Receiver<'static> {
    let mut capacity = Capacity::default();
    capacity.senders = 1 + usize::from(room % 4);
    capacity.sender_tables = usize::from(room / 4 % 3);
    capacity.fit_sender_tables = false;
    capacity.sender_table_bytes = 2 << 10;
    capacity.issuer_table_bytes = 2 << 10;
    capacity.histories = 1 + usize::from(room >> 6);
    capacity.history_len = 4;
    capacity.issuer_tables = usize::from(room >> 5 & 1);
    let mut receiver = Receiver::with_trust(TRUST.clone(), capacity).unwrap();
    receiver.set_backend(backend);
    receiver
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&room, steps)) = input.split_first() else { return };
    let heard = steps.as_chunks().0.iter().take(8).map(|&[which, late, place, change]| {
        let (time, original) = &SAMPLES[usize::from(which) % SAMPLES.len()];
        let mut bytes = original.clone();
        bytes[usize::from(place) * original.len() / 256] ^= change;
        (Time::from_unix_micros(time + i64::from(late as i8).pow(3) * 100), bytes, original)
    });
    let heard: Vec<_> = heard.collect();
    let messages: Vec<_> =
        heard.iter().map(|(now, bytes, _)| Message::new(bytes, Some(*now))).collect();
    // One by one is several times slower. By a hash, the fuzzer cannot come to prefer it.
    let is_sampled = BuildHasherDefault::<DefaultHasher>::new().hash_one(input).is_multiple_of(8);
    let mut alone = is_sampled.then(|| receiver(room, Backend::PORTABLE));
    let mut together = Vec::new();
    let mut accepted = HashSet::new();
    receiver(room, Backend::detect()).verify_many(&messages, |report| together.push(report));
    for ((message, report), (.., original)) in messages.iter().zip(together).zip(&heard) {
        if let Some(alone) = &mut alone {
            assert_eq!(alone.verify(*message), report);
        }
        if let (Verdict::Valid, Some(claims)) = (report.verdict(), report.claims()) {
            let sent = Spdu::parse(original).unwrap().signed().unwrap();
            assert_eq!(
                (claims.payload, claims.psid, claims.time),
                (sent.payload, sent.header.psid, sent.header.generation_time)
            );
            let is_new = accepted.insert((claims.signer, claims.time, claims.payload.bytes()));
            assert!(is_new || report.warnings().iter().any(|it| it == Warning::ReplayUnchecked));
        }
    }
});
