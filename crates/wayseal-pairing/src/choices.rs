//! The curves and the ring profiles by name, which errors mention too.

use core::fmt;

/// A curve, chosen at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CurveId {
    /// [`Bls12381`](crate::Bls12381).
    #[default]
    Bls12381 = 1,
    /// [`Bn254`](crate::Bn254).
    Bn254 = 2,
}

impl fmt::Display for CurveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bls12381 => "bls12-381",
            Self::Bn254 => "bn254",
        })
    }
}

/// Which signature a message has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Accountable: the signer proves that its tag opens to a ring member whose key it holds.
    #[default]
    A = b'A' as isize,
    /// The Chow–Yiu–Hui signature. A broken security module can make itself untraceable.
    H = b'H' as isize,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
