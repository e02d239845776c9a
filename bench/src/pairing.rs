//! The pairing schemes on BLS12-381 beside `blst`, and BN254's pairing beside arkworks', on one
//! thread. All verifiers start from bytes.

use std::collections::BTreeMap;
use std::hint::black_box;

use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use blst::{BLST_ERROR, blst_fp12, min_sig};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal_pairing::curve::Point;
use wayseal_pairing::group::{Group, Manager, Scheme, Signature};
use wayseal_pairing::ring::{
    Draft, Incoming, Lea, Profile, Receiver, RevocationList, SecurityModule, Settings, Trc,
};
use wayseal_pairing::{Bls12381, Bn254, Curve, Decode, Encode, EpochLength, bls, can};

use crate::Contender;

const SUITE: &[u8] = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";
const MESSAGE: &[u8] = &[0x20; 48];
const COUNT: usize = 8;

fn repeated(name: &str, mut work: impl FnMut() -> bool + 'static) -> Contender<'static> {
    Contender::new(name, COUNT, move || (0..COUNT).for_each(|_| assert!(work())))
}

pub(crate) fn contenders() -> Vec<Contender<'static>> {
    let ours = bls::SecretKey::<Bls12381>::from_seed(&[1; 32]);
    let theirs = min_sig::SecretKey::key_gen(&[1; 32], &[]).unwrap();
    let our_public = ours.public_key();
    let their_public = theirs.sk_to_pk();
    let point = theirs.sign(MESSAGE, SUITE, &[]);
    let signature = point.compress();
    let frames = frames(&ours);
    let pairing = move || {
        blst_fp12::miller_loop((&their_public).into(), black_box(&point).into()).final_exp()
    };
    let value = pairing();
    let mut all = vec![
        repeated("pairing: blst pairing", move || pairing() == value),
        repeated("pairing: blst sign", move || {
            theirs.sign(MESSAGE, SUITE, &[]).compress() == signature
        }),
        repeated("pairing: BLS sign", move || ours.sign(MESSAGE).to_bytes() == signature),
        repeated("pairing: blst verify", move || {
            let signature = min_sig::Signature::uncompress(&signature).unwrap();
            signature.verify(true, MESSAGE, SUITE, &[], &their_public, false)
                == BLST_ERROR::BLST_SUCCESS
        }),
        repeated("pairing: BLS verify", move || {
            our_public.verify(MESSAGE, &Decode::from_bytes(&signature).unwrap()).is_ok()
        }),
    ];
    all.extend(bn254());
    all.extend(frames);
    all.extend([Scheme::Bbs04, Scheme::Linkable].map(group_signature));
    all.extend(
        [Profile::A, Profile::H]
            .into_iter()
            .flat_map(|it| [false, true].map(|is_known| ring_batch(it, is_known))),
    );
    all
}

fn bn254() -> [Contender<'static>; 2] {
    let ours = || Bn254::pair(black_box(&[(Point::generator(), Point::generator())]));
    let theirs = || {
        let (p, q) =
            black_box((ark_bn254::G1Affine::generator(), ark_bn254::G2Affine::generator()));
        ark_bn254::Bn254::pairing(p, q)
    };
    let (our_value, their_value) = (ours(), theirs());
    [
        repeated("pairing: BN254 pairing", move || ours() == our_value),
        repeated("pairing: arkworks BN254 pairing", move || theirs() == their_value),
    ]
}

fn frames(key: &bls::SecretKey<Bls12381>) -> [Contender<'static>; 2] {
    let stream = can::Stream { bus: "can0", id: 0x123 };
    let public = &*Box::leak(Box::new(key.public_key()));
    let sign = |counter| &*Box::leak(Box::new(stream.sign(key, counter, b"command").unwrap()));
    let frames = (1..=64).map(|counter| can::Received {
        stream,
        key: public,
        payload_len: 7,
        data: sign(counter),
    });
    let frames = &*frames.collect::<Vec<_>>().leak();
    let mut rng = ChaCha20Rng::seed_from_u64(1);
    [
        Contender::new("pairing: CAN frames singly", COUNT, move || {
            assert!(frames[..COUNT].iter().all(|frame| frame.verify(&mut 0).is_ok()));
        }),
        Contender::new("pairing: CAN frames, 64 a call", frames.len(), move || {
            assert!(
                can::verify_batch(frames, &mut BTreeMap::new(), &mut rng).iter().all(Result::is_ok)
            );
        }),
    ]
}

fn group_signature(scheme: Scheme) -> Contender<'static> {
    let name = "group".parse().unwrap();
    let rng = &mut ChaCha20Rng::seed_from_u64(2);
    let manager = Manager::<Bls12381>::found(&name, scheme, rng);
    let group = Group::from_file(manager.publish(1).leak()).unwrap();
    let signature =
        manager.enrol(&name, rng).unwrap().0.sign(&group, &MESSAGE, rng).unwrap().to_bytes();
    repeated(&format!("pairing: {} verify", scheme.name()), move || {
        group.verify(&MESSAGE, &Signature::from_bytes(&signature).unwrap(), 0).is_ok()
    })
}

/// 64 messages, each with its own ring of 2. Unless they are known, every pid is hashed to the curve.
fn ring_batch(profile: Profile, is_known: bool) -> Contender<'static> {
    let mut rng = ChaCha20Rng::seed_from_u64(3);
    let trc = Trc::<Bls12381>::generate(&mut rng);
    let (_, parameters) =
        Lea::join(&trc.offer(&"ring".parse().unwrap(), EpochLength::DAY, &mut rng), &mut rng)
            .unwrap();
    let keys = trc.issue(&parameters, 0..1, 128, &mut rng).unwrap();
    let mut members: Vec<_> = keys.pseudonyms().collect();
    members.sort();
    let sign = |two: &[wayseal_pairing::ring::Pseudonym; 2]| {
        keys.sign(two[0], &Draft::new(profile, two[0], 0, &two.map(|it| it.pid), MESSAGE), &mut rng)
            .unwrap()
    };
    let (messages, mut settings): (Vec<_>, _) =
        (members.as_chunks().0.iter().map(sign).collect(), Settings::default());
    settings.accepts_profile_h = true;
    settings.cached_members = if is_known { 1000 } else { 0 };
    let mut receiver = Receiver::new(parameters, settings);
    let mut channel = 0;
    receiver.set_revocations(RevocationList::unchecked()).unwrap();
    let name = format!(
        "pairing: ring {profile}, 64 a call, {} pids",
        if is_known { "known" } else { "new" }
    );
    Contender::new(name, messages.len(), move || {
        channel += 1;
        let incoming: Vec<_> =
            messages.iter().map(|bytes| Incoming { bytes, now: Some(0), channel }).collect();
        assert!(receiver.verify(&incoming, &mut rng).iter().all(|report| report.result.is_ok()));
    })
}
