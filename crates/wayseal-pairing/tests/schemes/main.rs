//! Every scheme and its attacks, on both curves.

/// Makes a test for each curve out of each generic function.
macro_rules! on_both_curves {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn bls12_381() {
                super::$test::<wayseal_pairing::Bls12381>();
            }

            #[test]
            fn bn254() {
                super::$test::<wayseal_pairing::Bn254>();
            }
        }
    )*};
}

mod bls;
mod can;
mod curves;
mod groups;
mod identities;
#[cfg(target_arch = "x86_64")]
mod oracles;
mod plates;
mod updates;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use wayseal_pairing::curve::Point;
use wayseal_pairing::{Curve, CurveId, Decode, Encode, Error};

const NO_POINT: Error = Error::Malformed("a point is not a member of its group");
const SECOND: u64 = 1_000_000;
/// A Monday at noon.
const NOW: u64 = 1_780_315_200 * SECOND;

fn rng() -> ChaCha20Rng {
    ChaCha20Rng::seed_from_u64(6)
}

fn by_curve<C: Curve, T>(bls12_381: T, bn254: T) -> T {
    if C::ID == CurveId::Bn254 { bn254 } else { bls12_381 }
}

fn flipped(bytes: &[u8], at: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at] ^= 1;
    bytes
}

/// `bytes` with the value at an offset changed.
fn with<T: Encode + Decode>(bytes: &[u8], at: usize, change: impl FnOnce(T) -> T) -> Vec<u8> {
    let mut rest = &bytes[at..];
    let value = change(T::decode(&mut rest).unwrap());
    [&bytes[..at], &value.to_bytes(), rest].concat()
}

/// Adds D to a point of one item, and takes it from the other's. Their plain sum stays.
fn cancelling<C: Curve>(first: &[u8], second: &[u8], at: usize) -> [Vec<u8>; 2] {
    let shift = C::G1::generator();
    [with(first, at, |it: C::G1| it + shift), with(second, at, |it: C::G1| it - shift)]
}

fn identity_encoding<C: Curve, P: Point<C>>() -> Vec<u8> {
    P::default().to_bytes()
}
