//! A verifier inside a loop of the caller's, and the rows of its records.

use wayseal::{Capacity, Receiver, Time, Trust, Verdict};
use wayseal_capture::{Body, Frame, Frames, Reader};
use wayseal_testkit::{NOW, Pki};
use wayseal_verify::{Clock, Input, LOOK_AHEAD_FRAMES, Record, Row, Style, Verifier};

fn verifier(pki: &Pki) -> Verifier<'static> {
    let mut receiver = Receiver::new(Capacity::default()).unwrap();
    receiver.add_anchor(&pki.ca.bytes).unwrap();
    Verifier::new(receiver, Clock::Capture)
}

fn frames<'a>(first_item: u64, spdus: impl IntoIterator<Item = &'a [u8]>) -> Frames {
    let mut frames = Frames::default();
    for (item, bytes) in (first_item..).zip(spdus) {
        let body = Body::Spdu { bytes, wsmp_psid: None };
        let mut frame = Frame::new(Some(Time::from_time64(NOW)), body);
        frame.item = item;
        frames.push(frame);
    }
    frames
}

fn verdict_now(verifier: &mut Verifier, input: &mut Input, spdu: &[u8]) -> Verdict {
    let mut verdicts = Vec::new();
    verifier.push(input, frames(1, [spdu]), |_| panic!("one frame has no look-ahead")).unwrap();
    let note = |records: &[Record]| {
        verdicts.extend(records.iter().map(Record::verdict));
        Ok(())
    };
    verifier.flush(input, note).unwrap();
    assert_eq!(verdicts.len(), 1);
    verdicts[0]
}

#[test]
fn pushed_frames_wait_for_their_look_ahead() {
    let pki = Pki::default();
    let vehicle = pki.vehicle(0);
    let mut verifier = verifier(&pki);
    let mut input = verifier.open("radio");
    let mut seen = Vec::new();
    let mut push = |frames| {
        let note = |records: &[Record]| {
            seen.extend(records.iter().map(|it| (it.item, it.verdict())));
            Ok(())
        };
        verifier.push(&mut input, frames, note).unwrap();
        seen.clone()
    };
    assert_eq!(push(frames(1, [&vehicle.message(32, NOW).by_digest().sign()[..]])), []);
    let unsigned: &[u8] = &[3, 0x80, 0];
    assert_eq!(push(frames(2, vec![unsigned; LOOK_AHEAD_FRAMES as usize - 1])), []);
    let with_certificate = vehicle.message(32, NOW + 1).sign();
    assert_eq!(push(frames(LOOK_AHEAD_FRAMES + 1, [&with_certificate[..]])), [(1, Verdict::Valid)]);
}

#[test]
fn open_inputs_keep_their_own_histories_through_new_trust_and_other_files() {
    let pki = Pki::default();
    let message = pki.vehicle(0).message(32, NOW).sign();
    let verifier = &mut verifier(&pki);
    let [north, south] = &mut ["north", "south"].map(|name| verifier.open(name));
    assert_eq!(verdict_now(verifier, north, &message), Verdict::Valid);
    assert_eq!(verdict_now(verifier, south, &message), Verdict::Valid);

    let nobody = Trust::new(Capacity::default()).unwrap();
    let former = verifier.receiver_mut().replace_trust(nobody);
    assert_eq!(verdict_now(verifier, north, &message), Verdict::UnknownIssuer);
    verifier.receiver_mut().replace_trust(former);
    verifier.verify(&mut Reader::new(&message[..]).unwrap(), |_| Ok(())).unwrap();
    assert_eq!(verdict_now(verifier, north, &message), Verdict::Replay);
}

#[test]
fn json_and_csv_have_the_defined_fields_and_a_hostile_name_stays_text() {
    let pki = Pki::default();
    let mut verifier = verifier(&pki);
    let name = "=1+1,\"\u{1b}[2J\u{202e}";
    let mut input = verifier.open(name);
    let message = pki.vehicle(0).message(32, NOW).payload(b"go").sign();
    verifier.push(&mut input, frames(1, [&message[..]]), |_| Ok(())).unwrap();
    let mut texts = Vec::new();
    let write = |records: &[Record]| {
        for format in [Style::Jsonl, Style::Csv].map(|style| Record::format(style, true)) {
            texts.push([format.heading::<Record>(name, true)?, format.render(records)?].concat());
        }
        Ok(())
    };
    verifier.flush(&mut input, write).unwrap();
    assert!(texts.concat().iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')));

    let json: serde_json::Map<_, _> = serde_json::from_slice(&texts[0]).unwrap();
    assert_eq!(json.keys().collect::<Vec<_>>(), Record::FIELDS);
    assert_eq!([&json["file"], &json["payload"]], [name, "676f"]);
    let mut csv = csv::Reader::from_reader(&texts[1][..]);
    assert_eq!(csv.headers().unwrap(), Record::FIELDS);
    assert!(csv.records().next().unwrap().unwrap()[3].starts_with("'=1+1,\""));
}

/// The verdict on a digest at frame 20,000, when frames come `per_push` at a time.
fn verdict_with_certificate_at(place: u64, filler_len: usize, per_push: usize) -> Verdict {
    const ASKING: u64 = 20_000;
    let pki = Pki::default();
    let vehicle = pki.vehicle(0);
    let message = vehicle.message(32, NOW).by_digest().sign();
    let filler = vec![0; filler_len];
    let mut verifier = verifier(&pki);
    let mut input = verifier.open("log");
    let mut verdict = None;
    let mut note = |records: &[Record]| {
        verdict = verdict.or(records.iter().find(|it| it.item == ASKING).map(Record::verdict));
        Ok(())
    };
    for items in Vec::from_iter(place.min(ASKING)..=place.max(ASKING)).chunks(per_push) {
        let mut frames = Frames::default();
        for &item in items {
            let body = match item {
                ASKING => Body::Spdu { bytes: &message, wsmp_psid: None },
                _ if item == place => Body::Certificate(&vehicle.bytes),
                _ => Body::Ring(&filler),
            };
            let mut frame = Frame::new(Some(Time::from_time64(NOW)), body);
            frame.item = item;
            frames.push(frame);
        }
        verifier.push(&mut input, frames, &mut note).unwrap();
    }
    verifier.flush(&mut input, note).unwrap();
    verdict.unwrap()
}

#[test]
fn the_reach_of_a_digest_does_not_depend_on_how_frames_are_cut_up() {
    const MIB: usize = 1 << 20;
    for (place, filler_len, expected) in [
        (20_000 - LOOK_AHEAD_FRAMES, 1, Verdict::Valid),
        (20_000 - LOOK_AHEAD_FRAMES - 1, 1, Verdict::UnknownSigner),
        (20_000 + LOOK_AHEAD_FRAMES, 1, Verdict::Valid),
        (20_000 + LOOK_AHEAD_FRAMES + 1, 1, Verdict::UnknownSigner),
        (20_048, MIB, Verdict::Valid),
        (20_049, MIB, Verdict::UnknownSigner),
    ] {
        for per_push in [7, 4096, 100_000] {
            assert_eq!(
                verdict_with_certificate_at(place, filler_len, per_push),
                expected,
                "{place}"
            );
        }
    }
}
