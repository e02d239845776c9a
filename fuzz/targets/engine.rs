//! Every P-256 path against `p256`. The fuzzer picks the key and both multipliers of a valid
//! signature, so it can steer towards the rare cases of the point formulas, and may then spoil it.
#![no_main]

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::elliptic_curve::ops::Reduce;
use p256::elliptic_curve::point::AffineCoordinates;
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{FieldBytes, ProjectivePoint, Scalar};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal::ec::{
    Backend, Check, Curve, EncodedPoint, Key, KeyTable, NoncePoint, Outcome, PublicKey, Signature,
    TableEntry, TableSize,
};

libfuzzer_sys::fuzz_target!(|input: ([[u8; 32]; 3], u8, u8, u8)| {
    let (numbers, signs, place, change) = input;
    let [d, u1, u2] = [0, 1, 2].map(|i| {
        let scalar = Scalar::reduce(&FieldBytes::from(numbers[i]));
        if signs >> i & 1 == 1 { -scalar } else { scalar }
    });
    let q = ProjectivePoint::GENERATOR * d;
    let point = (ProjectivePoint::GENERATOR * (u1 + u2 * d)).to_affine();
    let r = Scalar::reduce(&point.x());
    let s = r * u2.invert().unwrap_or(Scalar::ONE);
    let mut fields = [
        &(u1 * s).to_bytes()[..],
        &r.to_bytes(),
        &s.to_bytes(),
        q.to_sec1_point(signs & 8 == 0).as_bytes(),
    ]
    .concat();
    fields.get_mut(usize::from(place)).into_iter().for_each(|byte| *byte ^= change);
    let digest = &fields[..32];
    let r = &fields[32..64];
    let s = &fields[64..96];
    let key = &fields[96..];

    // `p256` also takes the compact form, which SEC 1 lacks.
    let theirs = p256::ecdsa::VerifyingKey::from_sec1_bytes(key).ok().filter(|_| key[0] != 5);
    let ours = EncodedPoint::from_sec1(key)
        .and_then(|point| PublicKey::decode_vartime(Curve::NistP256, point));
    assert_eq!(ours.is_some(), theirs.is_some());
    let (Some(ours), Some(theirs)) = (ours, theirs) else { return };
    let is_valid = p256::ecdsa::Signature::from_slice(&fields[32..96])
        .is_ok_and(|it| theirs.verify_prehash(digest, &it).is_ok());

    let whole =
        NoncePoint::Whole { x: r, y_is_odd: bool::from(point.y_is_odd()) ^ (signs & 16 != 0) };
    for backend in [Backend::PORTABLE, Backend::detect()] {
        let table = &mut vec![
            TableEntry::EMPTY;
            TableSize::at_most(2048 << (signs >> 6)).unwrap().entries()
        ];
        backend.fill_tables_vartime(&mut [((&ours).into(), &mut table[..])]);
        let keys = [
            (&ours).into(),
            Key::Encoded(Curve::NistP256, ours.compressed()),
            Key::Table(KeyTable::new(Curve::NistP256, table).unwrap()),
        ];
        let checks = || {
            keys.iter().flat_map(|&key| {
                [NoncePoint::XOnly(r), whole].map(|r| Check::new(key, digest, Signature { r, s }))
            })
        };
        let (mut each, mut batch): (Vec<_>, Vec<_>) =
            (checks().collect(), checks().chain(checks()).collect());
        backend.verify_each_vartime(&mut each);
        backend.verify_batch_vartime(&mut batch, &mut ChaCha20Rng::seed_from_u64(1));
        assert!(
            each.iter()
                .chain(&batch)
                .all(|check| (check.outcome() == Some(Outcome::Valid)) == is_valid)
        );
        assert_eq!(ours.verify_vartime(digest, Signature { r: whole, s }), is_valid);
    }
});
