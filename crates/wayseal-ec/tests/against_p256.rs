//! The engine beside the `p256` crate, on seeded random and on degenerate inputs.

mod common;

use common::{backends, outcomes, tables};
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::elliptic_curve::ops::Reduce;
use p256::elliptic_curve::point::AffineCoordinates;
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{FieldBytes, ProjectivePoint, Scalar};
use proptest::prelude::*;
use wayseal_ec::{
    Check, Curve, EncodedPoint, Key, KeyTable, NoncePoint, Outcome, PublicKey, Signature,
};
use wayseal_testkit::seeded;

const G: ProjectivePoint = ProjectivePoint::GENERATOR;
const ORDER: &str = "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551";
const PRIME: &str = "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff";

fn sec1(point: ProjectivePoint) -> Vec<u8> {
    point.to_sec1_point(true).as_bytes().to_vec()
}

fn decoded(bytes: &[u8]) -> Option<PublicKey> {
    PublicKey::decode_vartime(Curve::NistP256, EncodedPoint::from_sec1(bytes)?)
}

/// Mostly random, but often tiny or just below the order, where additions meet equal points.
fn scalar() -> impl Strategy<Value = Scalar> {
    prop_oneof![
        3 => any::<[u8; 32]>().prop_map(|bytes| Scalar::reduce(&FieldBytes::from(bytes))),
        1 => (1..40u64).prop_map(Scalar::from),
        1 => (1..40u64).prop_map(|small| -Scalar::from(small)),
    ]
}

#[derive(Debug)]
struct Signed {
    reconstruction: Vec<u8>,
    hash: [u8; 32],
    key: Vec<u8>,
    digest: [u8; 32],
    r: [u8; 32],
    y_is_odd: Option<bool>,
    s: [u8; 32],
}

const ISSUER_SECRET: u64 = 41;

/// A signature with chosen `u1` and `u2`, under an implicit key, and sometimes damaged.
fn signed() -> impl Strategy<Value = Signed> {
    ([scalar(), scalar(), scalar(), scalar()], any::<Option<bool>>(), 0..12usize, any::<u8>())
        .prop_filter_map("the key is the identity", |([v, e, u1, u2], y_is_odd, damage, bit)| {
            let secret = e * v + Scalar::from(ISSUER_SECRET);
            let x = (G * (u1 + u2 * secret)).to_affine().x();
            let s = Scalar::reduce(&x) * u2.invert().unwrap();
            let mut fields: [[u8; 32]; 3] =
                [(u1 * s).to_bytes().into(), x.into(), s.to_bytes().into()];
            match damage {
                0..3 => fields[damage][usize::from(bit / 8)] ^= 1 << (bit % 8),
                3 => fields[1 + usize::from(bit % 2)] = [0; 32],
                4 => hex::decode_to_slice(
                    [ORDER, PRIME][usize::from(bit % 2)],
                    &mut fields[1 + usize::from(bit / 128)],
                )
                .unwrap(),
                _ => {}
            }
            let [digest, r, s] = fields;
            let reconstruction = sec1(G * v);
            let key = sec1(G * secret);
            (secret != Scalar::ZERO).then(|| Signed {
                reconstruction,
                hash: e.to_bytes().into(),
                key,
                digest,
                r,
                y_is_odd,
                s,
            })
        })
}

impl Signed {
    fn check<'a>(&'a self, key: Key<'a>) -> Check<'a> {
        let r = self.y_is_odd.map_or(NoncePoint::XOnly(&self.r), |y_is_odd| NoncePoint::Whole {
            x: &self.r,
            y_is_odd,
        });
        Check::new(key, &self.digest, Signature { r, s: &self.s })
    }

    fn expected(&self) -> Outcome {
        let key = p256::ecdsa::VerifyingKey::from_sec1_bytes(&self.key).unwrap();
        match p256::ecdsa::Signature::from_scalars(self.r, self.s)
            .and_then(|it| key.verify_prehash(&self.digest, &it))
        {
            Ok(()) => Outcome::Valid,
            Err(_) => Outcome::InvalidSignature,
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn mixed_paths_agree(items in prop::collection::vec((signed(), 0..6usize), 1..200), same_path in any::<bool>()) {
        let issuer = decoded(&sec1(G * Scalar::from(ISSUER_SECRET))).unwrap();
        let expected: Vec<_> = items.iter().map(|(item, _)| item.expected()).collect();
        for backend in backends() {
            let issuer_storage = tables(backend, &[(&issuer).into()], 16);
            let implicit: Vec<_> = items.iter().map(|(item, path)| Key::Implicit {
                reconstruction: EncodedPoint::from_sec1(&item.reconstruction).unwrap(),
                hash: item.hash,
                issuer: &issuer,
                issuer_table: KeyTable::new(Curve::NistP256, &issuer_storage[0]).filter(|_| path % 2 == 0),
            }).collect();
            let storage = tables(backend, &implicit, 4);
            let checks: Vec<_> = items.iter().enumerate().map(|(i, (item, path))| {
                item.check(match if same_path { items[0].1 } else { *path } {
                    0 | 1 => implicit[i],
                    2 => Key::Encoded(Curve::NistP256, EncodedPoint::from_sec1(&item.key).unwrap()),
                    _ => Key::Table(KeyTable::new(Curve::NistP256, &storage[i]).unwrap()),
                })
            }).collect();
            prop_assert_eq!(&outcomes(backend, &checks, 200), &expected);
            let mut batched = checks.clone();
            backend.verify_batch_vartime(&mut batched, &mut common::rng());
            prop_assert!(batched.iter().map(|check| check.outcome().unwrap()).eq(expected.iter().copied()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn decoding_agrees(tag in 2..4u8, x in any::<[u8; 32]>()) {
        let bytes = [&[tag], &x[..]].concat();
        let expected = p256::PublicKey::from_sec1_bytes(&bytes).ok().map(|key| key.to_sec1_point(false));
        let key = decoded(&bytes);
        prop_assert_eq!(key.as_ref().map(PublicKey::point), expected.as_ref().and_then(|it| EncodedPoint::from_sec1(it.as_bytes())));
    }

    #[test]
    fn secret_multiplications_agree(a in scalar(), b in scalar()) {
        let secret = wayseal_ec::SecretKey::from_bytes(Curve::NistP256, &a.to_bytes()).unwrap();
        prop_assert_eq!(Some(secret.public_key()), decoded(&sec1(G * a)));
        let shared = secret.diffie_hellman(&decoded(&sec1(G * b)).unwrap()).unwrap();
        prop_assert_eq!(shared.expose_bytes(), &sec1(G * (a * b))[1..]);
    }

    #[test]
    fn extraction_agrees(v in scalar(), e in scalar(), u in scalar()) {
        let value = sec1(G * v);
        let issuer = decoded(&sec1(G * u)).unwrap();
        let reconstruction = EncodedPoint::from_sec1(&value).unwrap();
        let key = Key::Implicit { reconstruction, hash: e.to_bytes().into(), issuer: &issuer, issuer_table: None };
        prop_assert_eq!(key.resolve_vartime(), decoded(&sec1(G * (e * v + u))));
    }
}

#[test]
fn a_bad_key_in_any_lane_spoils_only_itself() {
    let secret = Scalar::from(7u64);
    let good = (G * secret).to_sec1_point(false).as_bytes().to_vec();
    let r = G.to_affine().x();
    let s = (Scalar::ONE + Scalar::reduce(&r) * secret).to_bytes();
    let digest = Scalar::ONE.to_bytes();
    let signature = Signature { r: NoncePoint::XOnly(&r), s: &s };

    let x_without_y = [&[2u8; 1][..], &Scalar::ONE.to_bytes()].concat();
    // x = 0 is on the curve, so only the range check refuses x = p.
    let x_is_prime = [vec![2], hex::decode(PRIME).unwrap()].concat();
    let off_curve = [&good[..64], &[good[64] ^ 2]].concat();
    let identity = [&[4u8; 1][..], &[0; 64]].concat();
    for bad in [x_without_y, x_is_prime, off_curve, identity, vec![2; 32]] {
        assert_eq!(decoded(&bad), None);
        for (backend, position) in
            backends().into_iter().flat_map(|backend| (0..9).map(move |i| (backend, i)))
        {
            let keys: Vec<_> = (0..9)
                .map(|i| EncodedPoint::from_sec1(if i == position { &bad } else { &good }).unwrap())
                .map(|point| Key::Encoded(Curve::NistP256, point))
                .collect();
            let checks: Vec<_> =
                keys.iter().map(|key| Check::new(*key, &digest, signature)).collect();
            let storage = tables(backend, &keys, 2);
            for (i, outcome) in outcomes(backend, &checks, 9).into_iter().enumerate() {
                assert_eq!(
                    outcome,
                    if i == position { Outcome::InvalidKey } else { Outcome::Valid }
                );
                assert_eq!(KeyTable::new(Curve::NistP256, &storage[i]).is_none(), i == position);
            }
        }
    }
}

#[test]
fn extraction_refuses_a_zero_hash_and_the_identity() {
    let value = sec1(G);
    let issuer = decoded(&sec1(-G)).unwrap();
    let reconstruction = EncodedPoint::from_sec1(&value).unwrap();
    for hash in [Scalar::ZERO, Scalar::ONE] {
        let key = Key::Implicit {
            reconstruction,
            hash: hash.to_bytes().into(),
            issuer: &issuer,
            issuer_table: None,
        };
        assert_eq!(key.resolve_vartime(), None);
    }
}
