//! Drawing secrets.

use zeroize::Zeroizing;

use crate::curve::Scalar;
use crate::{Curve, Encode, Rng, hash, random};

pub(crate) type Secret<C> = Zeroizing<Scalar<C>>;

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
