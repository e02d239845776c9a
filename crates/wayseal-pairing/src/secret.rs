//! Drawing secrets, and the one place where a fact about them may steer a branch.

use core::hint::black_box;

use subtle::Choice;
use zeroize::Zeroizing;

use crate::curve::Scalar;
use crate::{Curve, Encode, Rng, hash};

pub(crate) type Secret<C> = Zeroizing<Scalar<C>>;

/// For facts that become public anyway, such as that a key is well formed.
#[inline(never)]
pub(crate) fn declassify(fact: Choice) -> bool {
    // Two types, so that the arms cannot be merged into a copy of `fact`.
    if fact.unwrap_u8() != 0 { black_box(1u8) != 0 } else { black_box(0u32) != 0 }
}

pub(crate) fn random<const N: usize>(rng: Rng) -> [u8; N] {
    let mut bytes = [0; N];
    rng.fill_bytes(&mut bytes);
    bytes
}

pub(crate) fn draw<C: Curve>(rng: Rng) -> Secret<C> {
    Zeroizing::new(Scalar::random(rng))
}

/// Hedged nonces: with a broken generator they still differ between keys and between inputs.
pub(crate) struct Nonces {
    seed: Zeroizing<[u8; 32]>,
    count: u32,
}

impl Nonces {
    pub(crate) fn new<C: Curve>(label: &str, key_and_input: impl Encode, rng: Rng) -> Self {
        let fresh = Zeroizing::new(random::<32>(rng));
        Self { seed: hash::key::<C>("NONCE-SEED", framed![fresh, label, key_and_input]), count: 0 }
    }

    pub(crate) fn bytes<C: Curve, const N: usize>(&mut self) -> [u8; N] {
        self.count += 1;
        hash::bytes::<C, N>("NONCE", framed![self.seed, self.count])
    }

    pub(crate) fn scalar<C: Curve>(&mut self) -> Secret<C> {
        Zeroizing::new(Scalar::reduce(&Zeroizing::new(self.bytes::<C, 48>())).or_one())
    }

    pub(crate) fn scalars<C: Curve, const N: usize>(&mut self) -> Zeroizing<[Scalar<C>; N]> {
        Zeroizing::new(core::array::from_fn(|_| *self.scalar()))
    }
}
