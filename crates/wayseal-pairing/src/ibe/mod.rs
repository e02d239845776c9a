//! Identity-based key encapsulation, under the Fujisaki–Okamoto transform.
//!
//! The key authority can decrypt everything, and there is no forward secrecy. Decapsulation takes
//! constant time, and has one error for every fault.

pub mod bb1;
pub mod bf;

use zeroize::Zeroizing;

use crate::secret::Nonces;
use crate::{Curve, Encode, Rng, hash};

/// A key for AES-256-GCM.
pub type SharedKey = Zeroizing<[u8; 32]>;

type Seed = Zeroizing<[u8; 32]>;

fn draw_seed<C: Curve>(input: &dyn Encode, rng: Rng) -> Seed {
    Nonces::new::<C>("KEM", input, rng).bytes::<C, 32>().into()
}

/// Hides a seed, or brings it back.
fn mask<C: Curve>(label: &str, seed: &[u8; 32], shared: C::Gt) -> Seed {
    crate::expand::xor(seed, &hash::key::<C>(label, framed![Zeroizing::new(shared)])).into()
}
