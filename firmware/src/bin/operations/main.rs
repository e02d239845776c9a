//! Measures the ECQV and ECDSA operations on one curve, and checks each result.
#![no_std]
#![no_main]

#[cfg(feature = "peers")]
mod peers;

use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::{
    Backend, Curve, Key, KeyTable, Outcome, PublicKey, SecretKey, Signature, TableEntry, TableSize,
};
use wayseal_firmware::meter::cost_of;
use wayseal_firmware::{Generator, check, measure};

const CURVE: Curve = if cfg!(feature = "secp256k1") { Curve::Secp256k1 } else { Curve::NistP256 };
const DIGEST: [u8; 32] = *b"the 32 bytes of a message digest";

#[cfg(feature = "secp256k1")]
#[macro_export]
macro_rules! prefix {
    () => {
        "secp256k1_"
    };
}
#[cfg(not(feature = "secp256k1"))]
#[macro_export]
macro_rules! prefix {
    () => {
        ""
    };
}

wayseal_firmware::entry!(run);

fn run() {
    let rng = &mut Generator::new([1; 32]);
    let digest = core::hint::black_box(&DIGEST);
    let (issuer, authority) = measure!(prefix!(), "key_generation", {
        let secret = SecretKey::generate(CURVE, rng);
        (secret.public_key(), secret)
    });
    let hash_of = |value: &PublicKey| {
        CertificateHash::ieee_1609_2(value.to_sec1().as_ref(), issuer.to_sec1().as_ref())
    };
    let (request_secret, request) = &measure!(prefix!(), "request", ecqv::request(CURVE, rng));
    let issued =
        measure!(prefix!(), "issue", ecqv::issue(&authority, request, rng, hash_of)).unwrap();
    let reconstruction = issued.reconstruction.compressed();
    let hash = hash_of(&issued.reconstruction);
    let response =
        Response { request_secret, reconstruction, hash, contribution: &issued.contribution };
    let secret = measure!(prefix!(), "validate", ecqv::validate(&issuer, &response)).unwrap();
    let key = measure!(prefix!(), "extract", ecqv::extract_vartime(&issuer, reconstruction, hash))
        .unwrap();
    let signed = measure!(prefix!(), "sign", secret.sign(digest, rng));
    let signature = signed.x_only();

    let verifies = |key: Key, digest: &[u8], signature: Signature| {
        Backend::PORTABLE.verify_vartime(key, digest, signature) == Outcome::Valid
    };
    let implicit =
        Key::Implicit { reconstruction, hash: hash.0, issuer: &issuer, issuer_table: None };
    assert!(measure!(prefix!(), "verify", key.verify_vartime(digest, signature)));
    assert!(measure!(prefix!(), "verify_cold", verifies(implicit, digest, signature)));
    assert!(!verifies(implicit, &[0; 32], signature) && !key.verify_vartime(&[0; 32], signature));
    if CURVE.has_tables() {
        let table = &mut [TableEntry::EMPTY; TableSize::at_most(8 << 10).unwrap().entries()];
        let requests = &mut [((&key).into(), &mut table[..])];
        measure!(prefix!(), "fill_table", Backend::PORTABLE.fill_tables_vartime(requests));
        let warm = Key::Table(KeyTable::new(CURVE, table).unwrap());
        assert!(measure!(prefix!(), "verify_warm", verifies(warm, digest, signature)));
        assert!(!verifies(warm, &[0; 32], signature));
    }

    // Only a board counts for itself.
    if cfg!(target_os = "none") {
        check_that_signing_is_uniform();
    }
    #[cfg(feature = "peers")]
    peers::measure(&key, &signed);
}

/// The same count of instructions for sparse, dense and random keys, each with its own nonce.
fn check_that_signing_is_uniform() {
    let mut one = [0; 32];
    let mut dense = [0xff; 32];
    one[31] = 1;
    dense[0] = 0x7f;
    let mut counts = (0..16).map(|seed| {
        let key = match seed {
            0 => SecretKey::from_bytes(CURVE, &one).unwrap(),
            1 => SecretKey::from_bytes(CURVE, &dense).unwrap(),
            _ => SecretKey::generate(CURVE, &mut Generator::new([!seed; 32])),
        };
        signing_instructions(&key, &[seed; 32], &mut Generator::new([seed; 32]))
    });
    let first = counts.next().unwrap();
    counts.for_each(|count| check(count == first, "signing varies, and took", count.into()));
}

#[inline(never)]
fn signing_instructions(key: &SecretKey, digest: &[u8], rng: &mut Generator) -> u32 {
    cost_of(|| key.sign(digest, rng)).1.instructions
}
