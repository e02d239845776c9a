//! Every P-256 path and back end, one for each input. The fuzzer picks the key and both multipliers
//! of a valid signature, so it can steer towards the rare cases of the point formulas, and may then
//! spoil it.
//!
//! The signature is made with the arithmetic for secrets, which the verifier does not share. `p256`
//! is slow, so it judges only what is in doubt, and a sample of the rest.
#![no_main]

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::elliptic_curve::ops::Reduce;
use p256::{FieldBytes, Scalar};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal::ec::{
    Backend, Check, Curve, EncodedPoint, Key, KeyTable, NoncePoint, Outcome, PublicKey, SecretKey,
    Signature, Summand, TableEntry, TableSize,
};

fn times_generator(scalar: Scalar) -> Option<PublicKey> {
    Some(SecretKey::from_bytes(Curve::NistP256, &scalar.to_bytes())?.public_key())
}

fn p256_accepts(key: &[u8], digest: &[u8], signature: &[u8]) -> bool {
    // It also takes the compact form, which SEC 1 lacks.
    let key = p256::ecdsa::VerifyingKey::from_sec1_bytes(key).ok().filter(|_| key[0] != 5);
    let signature = p256::ecdsa::Signature::from_slice(signature).ok();
    key.zip(signature)
        .is_some_and(|(key, signature)| key.verify_prehash(digest, &signature).is_ok())
}

/// Whether it verifies on the path with that number. A sum may leave a good signature over.
fn verify(
    backend: Backend,
    path: u8,
    key: Key,
    digest: &[u8],
    signature: Signature,
) -> Option<bool> {
    let rng = &mut ChaCha20Rng::seed_from_u64(1);
    let mut table = Vec::new();
    // Copies fill the lanes, and equal points meet in a batch or a sum.
    let copies = |key, count| vec![Check::new(key, digest, signature); count];
    let mut checks = match path % 8 {
        0 | 1 => {
            table.resize(
                TableSize::at_most(2048 << (path % 2)).unwrap().entries(),
                TableEntry::EMPTY,
            );
            backend.fill_tables_vartime(&mut [(key, &mut table[..])]);
            let Some(table) = KeyTable::new(Curve::NistP256, &table) else { return Some(false) };
            copies(Key::Table(table), backend.lanes())
        }
        2 => {
            let mut checks = copies(key, (2 * backend.lanes()).max(3));
            backend.verify_batch_vartime(&mut checks, rng);
            checks
        }
        3 => {
            let keys = Vec::from_iter(backend.prepare_keys_vartime(&[key])[0]);
            let mut summands = [Summand::new(0, digest.try_into().unwrap(), signature); 2];
            backend.accept_by_sum_vartime(&keys, &mut summands, rng);
            return summands[0].is_accepted().then_some(true);
        }
        _ => copies(key, backend.lanes()),
    };
    backend.verify_each_vartime(&mut checks);
    assert!(checks.iter().all(|check| check.outcome() == checks[0].outcome()));
    Some(checks[0].outcome() == Some(Outcome::Valid))
}

libfuzzer_sys::fuzz_target!(|input: ([[u8; 32]; 3], u8, u8, u8, u8)| {
    let (numbers, signs, place, change, path) = input;
    let [d, u1, u2] = [0, 1, 2].map(|i| {
        let scalar = Scalar::reduce(&FieldBytes::from(numbers[i]));
        if signs >> i & 1 == 1 { -scalar } else { scalar }
    });
    let (Some(key), Some(inverse)) = (times_generator(d), u2.invert_vartime().into_option()) else {
        return;
    };
    // If the sum is the identity, no `r` verifies.
    let nonce = times_generator(u1 + u2 * d);
    let point = nonce.as_ref().unwrap_or(&key).point();
    let r = Scalar::reduce(&FieldBytes::try_from(point.x()).unwrap());
    let s = r * inverse;
    let key = match key.point() {
        EncodedPoint::Uncompressed { x, y } if signs & 8 == 8 => [&[4], x, y].concat(),
        _ => key.to_sec1().as_ref().to_vec(),
    };
    let mut fields = [&(u1 * s).to_bytes()[..], &r.to_bytes(), &s.to_bytes(), &key].concat();
    let is_spoiled = change != 0 && usize::from(place) < fields.len();
    fields.get_mut(usize::from(place)).into_iter().for_each(|byte| *byte ^= change);
    let (digest, rest) = fields.split_at(32);
    let (signature, key) = rest.split_at(64);
    let (x, s) = signature.split_at(32);

    let is_whole = signs & 32 == 0;
    let has_wrong_parity = signs & 16 != 0;
    let y_is_odd = point.y_is_odd() ^ has_wrong_parity;
    let r = if is_whole { NoncePoint::Whole { x, y_is_odd } } else { NoncePoint::XOnly(x) };
    let backend = Backend::all().nth(usize::from(signs >> 6)).unwrap_or(Backend::detect());
    let verifies = EncodedPoint::from_sec1(key).map_or(Some(false), |point| {
        verify(backend, path, Key::Encoded(Curve::NistP256, point), digest, Signature { r, s })
    });

    let is_made_valid = nonce.is_some() && !is_spoiled;
    let is_sampled = (s[31] ^ path ^ change).is_multiple_of(32);
    match verifies {
        None => assert!(!is_made_valid || !is_whole || has_wrong_parity),
        Some(verifies) if verifies == is_made_valid && !is_sampled => {}
        Some(verifies) => assert_eq!(verifies, p256_accepts(key, digest, signature)),
    }
});
