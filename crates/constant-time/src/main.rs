//! Runs every operation on a secret with the secrets marked undefined, so that valgrind reports any
//! branch or address that depends on one. `cargo xtask constant-time` runs it.

mod memcheck;
mod pairing;

use std::convert::Infallible;
use std::hint::black_box;

use memcheck::{mark_secret, published};
use rand_chacha::ChaCha20Rng;
use wayseal_ec::butterfly::{ExpansionKey, Purpose};
use wayseal_ec::ecqv::{self, CertificateHash, Response};
use wayseal_ec::rand_core::{Rng, SeedableRng, TryCryptoRng, TryRng, utils};
use wayseal_ec::{Backend, Curve, PublicKey, SecretKey};

/// Everything that it gives is secret.
struct SecretRng(ChaCha20Rng);

impl TryRng for SecretRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.fill_bytes(bytes);
        mark_secret(bytes);
        Ok(())
    }
}

impl TryCryptoRng for SecretRng {}

fn main() {
    assert!(memcheck::is_watching(), "run this through `cargo xtask constant-time`, on x86-64");
    let rng = &mut SecretRng(ChaCha20Rng::from_seed([1; 32]));
    match std::env::args().nth(1).as_deref() {
        // Both leaks are in results, so they also show that secrecy survives the arithmetic.
        Some("leak-by-branch") => {
            let key = SecretKey::generate(Curve::NistP256, rng);
            black_box(
                key.public_key()
                    .verify_vartime(&[0; 32], published(key.sign(&[0; 32], rng)).x_only()),
            );
        }
        Some("leak-by-address") => {
            let key = SecretKey::generate(Curve::NistP256, rng);
            black_box(black_box([0u8; 256])[usize::from(key.expose_bytes()[0])]);
        }
        _ => {
            for curve in [
                Curve::NistP256,
                Curve::Secp256k1,
                Curve::BrainpoolP256r1,
                Curve::NistP384,
                Curve::BrainpoolP384r1,
            ] {
                keys_and_signatures(curve, rng);
                implicit_certificates(curve, rng);
            }
            exceptional_scalars();
            pairing::run::<wayseal_pairing::Bls12381>(rng);
            pairing::run::<wayseal_pairing::Bn254>(rng);
        }
    }
}

fn keys_and_signatures(curve: Curve, rng: &mut SecretRng) {
    let key = SecretKey::from_bytes(curve, SecretKey::generate(curve, rng).expose_bytes())
        .expect("a stored key loads");
    let public = published(key.public_key());
    let signature = published(key.sign(&[3; 32], rng));
    assert!(public.verify_vartime(&[3; 32], signature.whole()));
    black_box(key.diffie_hellman(&public).expect("the curves agree"));
    black_box((
        key.plus(&key),
        key.plus_public(&published(SecretKey::generate(curve, rng).public_key())),
    ));
    let expansion = ExpansionKey::generate(rng);
    black_box((
        expansion.expand_secret(&key, Purpose::Signing, 1, 2),
        expansion.expand_public(&public, Purpose::Signing, 1, 2),
    ));
}

fn implicit_certificates(curve: Curve, rng: &mut SecretRng) {
    let hash_of = |value: &PublicKey| CertificateHash::sec_4(published(*value).to_sec1().as_ref());
    let issuer = SecretKey::generate(curve, rng);
    let issuer_key = published(issuer.public_key());
    let downloads = [(); 3].map(|()| {
        let (secret, request) = ecqv::request(curve, rng);
        let issued =
            ecqv::issue(&issuer, &published(request), rng, hash_of).expect("the curves agree");
        (secret, published(issued.reconstruction), issued.contribution)
    });
    let mut responses =
        downloads.each_ref().map(|(request_secret, value, contribution)| Response {
            request_secret,
            reconstruction: value.point(),
            hash: hash_of(value),
            contribution,
        });
    // Weights need only be unpredictable beforehand, and multiply public points.
    let weights = &mut ChaCha20Rng::from_seed([2; 32]);
    assert!(ecqv::validate(&issuer_key, &responses[0]).is_some());
    assert!(
        ecqv::validate_batch(Backend::PORTABLE, &issuer_key, &responses, weights, drop).is_ok()
    );
    responses[2].contribution = responses[1].contribution;
    assert!(
        ecqv::validate_batch(Backend::PORTABLE, &issuer_key, &responses, weights, drop).is_err()
    );
}

/// Small scalars, some of which take the path with complete additions.
fn exceptional_scalars() {
    for small in 1..=40 {
        let mut bytes = [0; 32];
        bytes[31] = small;
        mark_secret(&mut bytes);
        let key = SecretKey::from_bytes(Curve::NistP256, &bytes).expect("it is in range");
        black_box(key.diffie_hellman(&published(key.public_key())));
    }
}
