use std::collections::BTreeMap;

use wayseal_pairing::bls::SecretKey;
use wayseal_pairing::can::{Received, Stream, payload_capacity, verify_batch};
use wayseal_pairing::{Curve, Error};

use crate::{by_curve, flipped, rng};

on_both_curves!(frames_alone_and_in_batches, a_counter_crosses_two_to_the_32, payloads_and_padding);

const STREAM: Stream = Stream { bus: "can0", id: 0x123 };

/// The counters, singly and in a batch, which must agree.
fn verify<C: Curve>(
    key: &SecretKey<C>,
    last: u64,
    frames: &[(Stream, &[u8])],
) -> Vec<Result<u64, Error>> {
    let key = &key.public_key();
    let frames: Vec<_> = frames
        .iter()
        .map(|&(stream, data)| Received { stream, key, payload_len: 2, data })
        .collect();
    let [mut alone, mut together] = [(); 2].map(|()| BTreeMap::from([(STREAM, last)]));
    let results: Vec<_> =
        frames.iter().map(|it| it.verify(alone.entry(it.stream).or_default())).collect();
    assert_eq!(verify_batch(&frames, &mut together, &mut rng()), results);
    assert_eq!((alone[&STREAM], together.len()), (together[&STREAM], 1));
    results.into_iter().map(|it| it.map(|accepted| accepted.counter)).collect()
}

fn frames_alone_and_in_batches<C: Curve>() {
    let key = SecretKey::<C>::generate(&mut rng());
    let [one, two, five] = [1, 2, 5].map(|counter| STREAM.sign(&key, counter, b"go").unwrap());
    let raised_counter = flipped(&two, payload_capacity::<C>());
    let frames = [
        (STREAM, &one[..]),
        (STREAM, &one),
        (Stream { id: 0x124, ..STREAM }, &two),
        (Stream { id: 0x8000_0123, ..STREAM }, &two),
        (Stream { bus: "can1", ..STREAM }, &two),
        (STREAM, &flipped(&two, 0)),
        (STREAM, &flipped(&two, 63)),
        (STREAM, &raised_counter),
        (STREAM, &five),
        (STREAM, &two),
    ];
    let bad = Err(Error::BadSignature);
    let replay = Err(Error::Replay);
    assert_eq!(
        verify(&key, 0, &frames),
        [Ok(1), replay, bad, bad, bad, bad, bad, bad, Ok(5), replay]
    );
}

fn a_counter_crosses_two_to_the_32<C: Curve>() {
    let key = SecretKey::<C>::generate(&mut rng());
    let counters = [(1 << 32) - 1, 1 << 32, (1 << 32) + 1, (1 << 32) - 1, 2];
    let frames = counters.map(|counter| STREAM.sign(&key, counter, b"go").unwrap());
    let frames = frames.each_ref().map(|frame| (STREAM, &frame[..]));
    let expected =
        [Ok(counters[0]), Ok(counters[1]), Ok(counters[2]), Err(Error::Replay), Err(Error::Replay)];
    assert_eq!(verify(&key, 0, &frames), expected);
    assert_eq!(verify(&key, (1 << 32) - 5, &frames), expected);
    assert!(verify(&key, u64::MAX, &frames).iter().all(Result::is_err));
}

fn payloads_and_padding<C: Curve>() {
    let key = SecretKey::<C>::generate(&mut rng());
    let limit = by_curve::<C, _>(12, 28);
    assert!(STREAM.sign(&key, 1, &vec![1; limit]).is_ok());
    assert_eq!(
        STREAM.sign(&key, 1, &vec![1; limit + 1]),
        Err(Error::TooLong { what: "a payload", len: limit + 1, limit })
    );
    let long = STREAM.sign(&key, 1, b"abc").unwrap();
    for result in verify(&key, 0, &[(STREAM, &long), (STREAM, &long[..48]), (STREAM, &[])]) {
        assert!(matches!(result, Err(Error::Malformed(_))));
    }
}
