//! Project Wycheproof's ECDSA vectors, on every curve, path and back end.

mod common;

use common::{accepted_by_sum, backends, outcomes, tables};
use p256::elliptic_curve::sec1::ToSec1Point;
use sha2::{Digest, Sha256, Sha384};
use wayseal_ec::{
    Backend, Check, Curve, EncodedPoint, Key, KeyTable, NoncePoint, Outcome, PublicKey, SecretKey,
    Signature, TableEntry,
};
use wycheproof::ecdsa::{TestName, TestSet};

struct Vector {
    id: usize,
    group: usize,
    digest: Vec<u8>,
    signature: Vec<u8>,
    valid: bool,
}

struct Suite {
    curve: Curve,
    keys: Vec<Vec<u8>>,
    vectors: Vec<Vector>,
}

impl Suite {
    fn load(curve: Curve) -> Self {
        let set = TestSet::load(match curve {
            Curve::NistP256 => TestName::EcdsaSecp256r1Sha256P1363,
            Curve::BrainpoolP256r1 => TestName::EcdsaBrainpool256r1Sha256P1363,
            Curve::BrainpoolP384r1 => TestName::EcdsaBrainpool384r1Sha384P1363,
            Curve::NistP384 => TestName::EcdsaSecp384r1Sha384P1363,
            Curve::Secp256k1 => TestName::EcdsaSecp256k1Sha256P1363,
            _ => unreachable!(),
        })
        .unwrap();
        let mut vectors = Vec::new();
        for (group, tests) in set.test_groups.iter().enumerate() {
            vectors.extend(tests.tests.iter().map(|test| Vector {
                id: test.tc_id,
                group,
                digest: match curve.field_len() {
                    32 => Sha256::digest(&*test.msg).to_vec(),
                    _ => Sha384::digest(&*test.msg).to_vec(),
                },
                signature: test.sig.to_vec(),
                valid: !test.result.must_fail(),
            }));
        }
        assert!(vectors.len() > 200);
        Self {
            curve,
            keys: set.test_groups.iter().map(|group| group.key.key.to_vec()).collect(),
            vectors,
        }
    }

    fn encoded_keys(&self) -> Vec<Key<'_>> {
        self.keys
            .iter()
            .map(|key| Key::Encoded(self.curve, EncodedPoint::from_sec1(key).unwrap()))
            .collect()
    }

    fn table_keys<'t>(&self, tables: &'t [Vec<TableEntry>]) -> Vec<Key<'t>> {
        tables.iter().map(|table| Key::Table(KeyTable::new(self.curve, table).unwrap())).collect()
    }

    fn assert_passes(&self, backend: Backend, keys: &[Key], per_call: usize) {
        let checks: Vec<_> = self
            .vectors
            .iter()
            .map(|vector| {
                let (r, s) = vector.signature.split_at(vector.signature.len() / 2);
                Check::new(
                    keys[vector.group],
                    &vector.digest,
                    Signature { r: NoncePoint::XOnly(r), s },
                )
            })
            .collect();
        for (vector, outcome) in self.vectors.iter().zip(outcomes(backend, &checks, per_call)) {
            let expected = if vector.valid { Outcome::Valid } else { Outcome::InvalidSignature };
            assert_eq!(
                outcome, expected,
                "{} test {} on {backend:?}, {per_call} a call",
                self.curve, vector.id
            );
        }
    }

    fn assert_passes_everywhere(&self, keys: &[Key]) {
        for backend in backends() {
            for per_call in [1, 5, 11, 1000] {
                self.assert_passes(backend, keys, per_call);
            }
            if self.curve == Curve::NistP256 && !matches!(keys[0], Key::Table(_)) {
                self.assert_batches_pass(backend, keys);
            }
        }
    }

    /// Each vector among good signatures, with its R given either parity.
    fn assert_batches_pass(&self, backend: Backend, keys: &[Key]) {
        let mut rng = common::rng();
        let secret = SecretKey::generate(self.curve, &mut rng);
        let key = secret.public_key();
        let count = (2 * backend.lanes() - 1).max(2);
        let good: Vec<_> = (0..count).map(|_| secret.sign(&[1; 32], &mut rng)).collect();
        let mut accepted_whole = 0;
        let mut summed = 0;
        for vector in &self.vectors {
            let (x, s) = vector.signature.split_at(vector.signature.len() / 2);
            // As a point, an x past the order is a way to write r, which it is not for Wycheproof.
            let is_past_order = x > &hex::decode(
                "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551",
            )
            .unwrap()[..];
            let mut is_summed = false;
            for y_is_odd in [false, true].into_iter().filter(|_| !is_past_order) {
                let mut checks: Vec<_> =
                    good.iter().map(|it| Check::new((&key).into(), &[1; 32], it.whole())).collect();
                let position = vector.id % checks.len();
                let signature = Signature { r: NoncePoint::Whole { x, y_is_odd }, s };
                let alone = [(0, &vector.digest[..], signature)];
                is_summed |= accepted_by_sum(backend, &[keys[vector.group]], &alone)[0];
                checks.insert(position, Check::new(keys[vector.group], &vector.digest, signature));
                accepted_whole += usize::from(
                    backend.verify_batch_vartime(&mut checks, &mut rng).accepted == checks.len(),
                );
                for (i, check) in checks.iter().enumerate() {
                    assert_eq!(
                        check.outcome() == Some(Outcome::Valid),
                        i != position || vector.valid,
                        "test {}",
                        vector.id
                    );
                }
            }
            assert!(vector.valid || !is_summed, "test {}", vector.id);
            summed += usize::from(is_summed);
        }
        assert!(accepted_whole > 100 && summed >= accepted_whole, "{accepted_whole} {summed}");
    }
}

#[test]
fn other_curves() {
    for curve in [Curve::BrainpoolP256r1, Curve::BrainpoolP384r1, Curve::NistP384, Curve::Secp256k1]
    {
        let suite = Suite::load(curve);
        suite.assert_passes(Backend::detect(), &suite.encoded_keys(), 64);
    }
}

#[test]
fn p256_uncompressed_and_compressed_keys() {
    let suite = Suite::load(Curve::NistP256);
    suite.assert_passes_everywhere(&suite.encoded_keys());
    let compressed: Vec<_> = suite
        .keys
        .iter()
        .map(|key| {
            Key::Encoded(
                suite.curve,
                EncodedPoint::Compressed { x: &key[1..33], y_is_odd: key[64] & 1 == 1 },
            )
        })
        .collect();
    suite.assert_passes_everywhere(&compressed);
}

#[test]
fn tables_of_every_size() {
    let suite = Suite::load(Curve::NistP256);
    for (i, kib) in [2, 4, 8, 16, 32, 64, 128, 256, 512].into_iter().enumerate() {
        // A table filled by one back end must serve the others.
        for filler in backends().into_iter().skip(if kib > 32 { i % backends().len() } else { 0 }) {
            let storage = tables(filler, &suite.encoded_keys(), kib);
            let keys = suite.table_keys(&storage);
            suite.assert_passes_everywhere(&keys);
        }
    }
}

#[test]
fn brainpool_tables() {
    let suite = Suite::load(Curve::BrainpoolP256r1);
    for (filler, kib) in backends().into_iter().cycle().zip([2, 32, 128]) {
        let storage = tables(filler, &suite.encoded_keys(), kib);
        let keys = suite.table_keys(&storage);
        suite.assert_passes_everywhere(&keys);
    }
}

#[test]
fn p256_diffie_hellman() {
    let set =
        wycheproof::ecdh::TestSet::load(wycheproof::ecdh::TestName::EcdhSecp256r1Ecpoint).unwrap();
    let tests: Vec<_> = set.test_groups.iter().flat_map(|group| &group.tests).collect();
    assert!(tests.len() > 300);
    for test in tests {
        let padded = [&[0; 32][..], &test.private_key].concat();
        let secret = SecretKey::from_bytes(Curve::NistP256, &padded[padded.len() - 32..]).unwrap();
        let other = EncodedPoint::from_sec1(&test.public_key)
            .and_then(|it| PublicKey::decode_vartime(Curve::NistP256, it));
        let shared =
            other.map(|other| secret.diffie_hellman(&other).unwrap().expose_bytes().to_vec());
        assert_eq!(
            shared,
            (!test.result.must_fail()).then(|| test.shared_secret.to_vec()),
            "test {}",
            test.tc_id
        );
    }
}

/// Each vector's key is split as `e·V + U`, so that the fused sum meets the same edge cases.
#[test]
fn p256_implicit_keys() {
    let suite = Suite::load(Curve::NistP256);
    let hash: [u8; 32] = Sha256::digest("a certificate").into();
    let e = <p256::Scalar as p256::elliptic_curve::PrimeField>::from_repr(hash.into()).unwrap();
    let issuer_point = p256::ProjectivePoint::GENERATOR * p256::Scalar::from(1609u64);
    let encoded = issuer_point.to_sec1_point(true);
    let issuer = PublicKey::decode_vartime(
        suite.curve,
        EncodedPoint::from_sec1(encoded.as_bytes()).unwrap(),
    )
    .unwrap();
    let values: Vec<_> = suite
        .keys
        .iter()
        .map(|key| p256::PublicKey::from_sec1_bytes(key).unwrap().to_projective())
        .map(|key| ((key - issuer_point) * e.invert().unwrap()).to_sec1_point(true))
        .collect();
    let storage = tables(Backend::detect(), &[(&issuer).into()], 128);
    for issuer_table in [None, Some(KeyTable::new(suite.curve, &storage[0]).unwrap())] {
        let keys: Vec<_> = values
            .iter()
            .map(|value| EncodedPoint::from_sec1(value.as_bytes()).unwrap())
            .map(|reconstruction| Key::Implicit {
                reconstruction,
                hash,
                issuer: &issuer,
                issuer_table,
            })
            .collect();
        suite.assert_passes_everywhere(&keys);
        for filler in backends() {
            let extracted = tables(filler, &keys, 8);
            let keys = suite.table_keys(&extracted);
            suite.assert_passes(filler, &keys, 64);
        }
    }
}
