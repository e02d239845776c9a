//! Batch ECDSA: honest batches, isolation of bad items, and the forgeries that unweighted sums accept.

mod common;

use common::{accepted_by_sum, backends, outcomes};
use p256::elliptic_curve::ops::Reduce;
use p256::elliptic_curve::point::AffineCoordinates;
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{FieldBytes, ProjectivePoint, Scalar};
use proptest::prelude::*;
use serde_json::Value;
use sha2::{Digest, Sha256};
use wayseal_ec::ecqv::{self, CertificateHash, Response};
use wayseal_ec::{
    Backend, BatchEffort, Check, Curve, EncodedPoint, Key, NoncePoint, Outcome, PublicKey,
    SecretKey, Signature,
};
use wayseal_testkit::{reference_data, seeded};

const G: ProjectivePoint = ProjectivePoint::GENERATOR;

fn scalar(label: impl std::fmt::Debug) -> Scalar {
    Scalar::reduce(&Sha256::digest(format!("{label:?}")))
}

fn sec1(point: ProjectivePoint) -> Vec<u8> {
    point.to_sec1_point(true).as_bytes().to_vec()
}

fn public_key(sec1: &[u8]) -> PublicKey {
    PublicKey::decode_vartime(Curve::NistP256, EncodedPoint::from_sec1(sec1).unwrap()).unwrap()
}

#[derive(Clone)]
struct Item {
    issuer: PublicKey,
    value: Vec<u8>,
    hash: [u8; 32],
    digest: FieldBytes,
    /// Compressed, or with a first byte of 0 for `r` alone.
    nonce: Vec<u8>,
    s: FieldBytes,
}

/// The secrets of the issuer and the reconstruction value, and the hash. Three issuers take turns.
fn certificate(number: usize) -> [Scalar; 3] {
    [scalar(("issuer", number % 3)), scalar(("value", number)), scalar(("hash", number))]
}

fn secret_key(number: usize) -> Scalar {
    let [issuer, value, hash] = certificate(number);
    hash * value + issuer
}

impl Item {
    fn new(number: usize, digest: Scalar, nonce: ProjectivePoint, s: Scalar) -> Self {
        let [issuer, value, hash] = certificate(number);
        let issuer = public_key(&sec1(G * issuer));
        let value = sec1(G * value);
        Self {
            issuer,
            value,
            hash: hash.to_bytes().into(),
            digest: digest.to_bytes(),
            nonce: sec1(nonce),
            s: s.to_bytes(),
        }
    }

    /// `error` is added to `s·k`, which is 0 for a good signature.
    fn signed(number: usize, message: usize, error: Scalar) -> Self {
        let digest = scalar(("message", message));
        let k = scalar(("nonce", number, message));
        let r = Scalar::reduce(&(G * k).to_affine().x());
        Self::new(
            number,
            digest,
            G * k,
            (digest + r * secret_key(number) + error) * k.invert().unwrap(),
        )
    }

    fn key(&self) -> Key<'_> {
        let reconstruction = EncodedPoint::from_sec1(&self.value).unwrap();
        Key::Implicit { reconstruction, hash: self.hash, issuer: &self.issuer, issuer_table: None }
    }

    fn signature(&self) -> Signature<'_> {
        let x = &self.nonce[1..];
        let r = if self.nonce[0] == 0 {
            NoncePoint::XOnly(x)
        } else {
            NoncePoint::Whole { x, y_is_odd: self.nonce[0] == 3 }
        };
        Signature { r, s: &self.s }
    }

    fn check(&self) -> Check<'_> {
        Check::new(self.key(), &self.digest, self.signature())
    }

    /// `s·R − e·G − r·Q`: what the item adds to the published, unweighted sum.
    fn plain_term(&self) -> ProjectivePoint {
        let point = |bytes: &[u8]| p256::PublicKey::from_sec1_bytes(bytes).unwrap().to_projective();
        let reduce = |bytes: &[u8]| Scalar::reduce(&FieldBytes::try_from(bytes).unwrap());
        let key = point(&self.value) * reduce(&self.hash) + point(self.issuer.to_sec1().as_ref());
        point(&self.nonce) * reduce(&self.s)
            - G * reduce(&self.digest)
            - key * reduce(&self.nonce[1..])
    }
}

static HONEST: std::sync::LazyLock<Vec<Item>> =
    std::sync::LazyLock::new(|| (0..300).map(|i| Item::signed(i % 290, i, Scalar::ZERO)).collect());

fn batch(backend: Backend, items: &[Item]) -> (Vec<bool>, BatchEffort) {
    let mut checks: Vec<_> = items.iter().map(Item::check).collect();
    let effort = backend.verify_batch_vartime(&mut checks, &mut common::rng());
    (checks.iter().map(|check| check.outcome().unwrap() == Outcome::Valid).collect(), effort)
}

/// What a large sum accepts. Items under one certificate share their key.
fn summed(backend: Backend, items: &[Item]) -> Vec<bool> {
    let mut keys = Vec::new();
    let mut positions = std::collections::HashMap::new();
    let signed: Vec<_> = (items.iter())
        .map(|item| {
            let key = *positions.entry((&item.value, item.hash)).or_insert_with(|| {
                keys.push(item.key());
                keys.len() - 1
            });
            (key, &item.digest[..], item.signature())
        })
        .collect();
    accepted_by_sum(backend, &keys, &signed)
}

/// The longer lists repeat messages, so equal and opposite points meet in the buckets.
#[test]
fn honest_large_sums_of_every_size_accept_all() {
    for backend in backends() {
        for count in (0..20).chain([100, 300, 1000, 9000]) {
            let items: Vec<_> = HONEST.iter().cycle().take(count).cloned().collect();
            assert_eq!(summed(backend, &items), vec![true; count], "{backend:?}");
        }
        assert_eq!(summed(backend, &vec![HONEST[0].clone(); 500]), [true; 500]);
    }
}

#[test]
fn a_large_sum_leaves_over_only_the_neighbours_of_a_bad_item() {
    for (backend, position) in backends().into_iter().zip([0, 155, 299]) {
        let mut items = HONEST.clone();
        items[position].s[31] ^= 1;
        let accepted = summed(backend, &items);
        assert!(!accepted[position]);
        assert_eq!(accepted.iter().filter(|&&it| it).count(), 225);
    }
}

#[test]
fn honest_batches_of_every_size_need_no_single_verification() {
    for backend in backends() {
        for count in ((2 * backend.lanes()).max(3)..70).chain([256, 300]) {
            let (valid, effort) = batch(backend, &HONEST[..count]);
            assert_eq!((valid, effort.accepted), (vec![true; count], count), "{backend:?}");
        }
        let one_sender: Vec<_> =
            (0..20).map(|message| Item::signed(0, message, Scalar::ZERO)).collect();
        assert_eq!(batch(backend, &one_sender).1.accepted, 20);
    }
}

#[test]
fn one_bad_item_is_isolated_wherever_it_is() {
    for (backend, position) in
        backends().into_iter().flat_map(|backend| (0..64).map(move |i| (backend, i)))
    {
        let mut items = HONEST[..64].to_vec();
        items[position].s[31] ^= 1;
        let (valid, effort) = batch(backend, &items);
        assert_eq!(valid, (0..64).map(|i| i != position).collect::<Vec<_>>());
        assert_eq!(effort.accepted, 64 - backend.lanes().max(2));
    }
}

fn assert_refused_though_the_plain_sum_holds(pair: [Item; 2]) {
    assert_eq!(pair[0].plain_term() + pair[1].plain_term(), ProjectivePoint::IDENTITY);
    for backend in backends() {
        let valid = batch(backend, &[&HONEST[..9], &pair, &HONEST[9..30]].concat()).0;
        assert_eq!(valid, (0..32).map(|i| i != 9 && i != 10).collect::<Vec<_>>());
        assert_eq!(summed(backend, &pair), [false; 2]);
    }
}

#[test]
fn a_pair_whose_errors_cancel_is_refused() {
    assert_refused_though_the_plain_sum_holds([
        Item::signed(400, 0, Scalar::ONE),
        Item::signed(401, 1, -Scalar::ONE),
    ]);
}

/// Appendix A of Bottinelli and Lambert: with R = a·G + b·Q, the plain sum is two linear equations in s.
#[test]
fn the_forgery_from_public_data_is_refused() {
    let victim = G * secret_key(400);
    let [a, b, e] = ["a", "b", "message"].map(|label| [scalar((label, 0)), scalar((label, 1))]);
    let nonces = [0, 1].map(|i| G * a[i] + victim * b[i]);
    let r = nonces.iter().map(|it| Scalar::reduce(&it.to_affine().x())).sum::<Scalar>();
    let digests = e[0] + e[1];
    let inverse = (a[0] * b[1] - a[1] * b[0]).invert().unwrap();
    let s = [(digests * b[1] - r * a[1]) * inverse, (r * a[0] - digests * b[0]) * inverse];
    assert_refused_though_the_plain_sum_holds(
        [0, 1].map(|i| Item::new(400, e[i], nonces[i], s[i])),
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_mixes_give_the_single_verifiers_outcomes(picks in prop::collection::vec((0..300usize, 0..400u32), 0..120), rarity in 1..50u32) {
        let items: Vec<_> = picks.iter().map(|&(index, fault)| {
            let mut item = HONEST[index].clone();
            match fault % (8 * rarity) {
                0 => item.s[7] ^= 1,
                1 => item.nonce[0] ^= 1,
                2 => item.nonce[0] = 0,
                3 => item.nonce[9] ^= 1,
                4 => item.value[9] ^= 1,
                5 => item.s = FieldBytes::default(),
                6 => item.hash = [0; 32],
                _ => {}
            }
            item
        }).collect();
        let mut checks: Vec<_> = items.iter().map(Item::check).collect();
        let singly = outcomes(Backend::PORTABLE, &checks, 1);
        for backend in backends() {
            checks = items.iter().map(Item::check).collect();
            backend.verify_batch_vartime(&mut checks, &mut common::rng());
            prop_assert_eq!(&checks.iter().map(|check| check.outcome().unwrap()).collect::<Vec<_>>(), &singly);
            // Honest items make the sum large enough to be halved.
            let accepted = summed(backend, &[&items[..], &HONEST].concat());
            for (is_accepted, outcome) in accepted.iter().zip(&singly) {
                prop_assert!(!is_accepted || *outcome == Outcome::Valid);
            }
        }
    }
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

fn array(value: &Value) -> [u8; 32] {
    bytes(value).try_into().unwrap()
}

fn assert_ecdsa_case(case: &Value, issuer: PublicKey, single: &[bool]) {
    let item = |item: &Value| Item {
        issuer,
        value: bytes(&item["V"]),
        hash: array(&item["h"]),
        digest: array(&item["e"]).into(),
        nonce: if item["R"].is_null() {
            [vec![0], bytes(&item["r"])].concat()
        } else {
            bytes(&item["R"])
        },
        s: array(&item["s"]).into(),
    };
    let items: Vec<_> = case["items"].as_array().unwrap().iter().map(item).collect();
    if case["level"] == "hash" {
        // No equation can refuse these; the receiver's tests rebuild them in the real formats.
        let key = ecqv::extract_vartime(
            &issuer,
            EncodedPoint::from_sec1(&items[0].value).unwrap(),
            CertificateHash(items[0].hash),
        );
        let signature = Signature { r: NoncePoint::XOnly(&items[0].nonce[1..]), s: &items[0].s };
        return assert_eq!(
            [key.is_some_and(|key| key.verify_vartime(&items[0].digest, signature))],
            single
        );
    }
    for backend in backends() {
        assert_eq!(batch(backend, &items).0, single, "{}", case["id"]);
        // Honest items, which add nothing to the sum, make the batch worth trying on any back end.
        let padded = [&HONEST[..40], &items].concat();
        let is_all_accepted = summed(backend, &padded).iter().all(|&it| it);
        assert_eq!(is_all_accepted, case["expect"]["sound_equation"] == true, "{}", case["id"]);
        let (valid, effort) = batch(backend, &padded);
        assert_eq!(&valid[40..], single, "{}", case["id"]);
        assert_eq!(
            effort.accepted == padded.len(),
            case["expect"]["sound_equation"] == true,
            "{}",
            case["id"]
        );
    }
}

fn assert_ecqv_case(case: &Value, issuer: PublicKey, single: &[bool]) {
    let items = case["items"].as_array().unwrap();
    let reduce = |value: &Value| Scalar::reduce(&FieldBytes::from(array(value)));
    let secret =
        |scalar: Scalar| SecretKey::from_bytes(Curve::NistP256, &scalar.to_bytes()).unwrap();
    let owned: Vec<_> = items
        .iter()
        .map(|it| {
            (
                secret(reduce(&case["a"]) + reduce(&it["f"])),
                secret(reduce(&it["s"])),
                bytes(&it["V"]),
            )
        })
        .collect();
    let responses: Vec<_> = (items.iter().zip(&owned))
        .map(|(item, (request_secret, contribution, value))| {
            let reconstruction = EncodedPoint::from_sec1(value).unwrap();
            let hash = CertificateHash(array(&item["h"]));
            Response { request_secret, reconstruction, hash, contribution }
        })
        .collect();
    for ((response, item), &is_good) in responses.iter().zip(items).zip(single) {
        assert_eq!(
            ecqv::validate(&issuer, response).map(|key| key.expose_bytes().to_vec()),
            is_good.then(|| bytes(&item["alpha"]))
        );
    }
    for backend in backends() {
        let result = ecqv::validate_batch(backend, &issuer, &responses, &mut common::rng(), drop);
        assert_eq!(result.is_ok(), case["expect"]["sound_batch"] == true, "{}", case["id"]);
    }
}

#[test]
fn recorded_counterexamples() {
    let Some(folder) = reference_data("counterexamples") else { return };
    let file: Value =
        serde_json::from_slice(&std::fs::read(folder.join("design/counterexamples.json")).unwrap())
            .unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(cases.len() >= 17);
    for case in cases {
        let single: Vec<bool> = serde_json::from_value(case["expect"]["single"].clone()).unwrap();
        let assert_case = if case["kind"] == "ecqv" { assert_ecqv_case } else { assert_ecdsa_case };
        assert_case(case, public_key(&bytes(&case["U"])), &single);
    }
}
