//! The hashes of IEEE 1609.2, and the identifiers cut from them.

use core::fmt;
use core::mem::ManuallyDrop;

use sha2::{Digest as _, Sha256, Sha384};
use wayseal_ec::Curve;

use crate::sink::Sink;

/// The last eight bytes of a certificate's hash. It displays as 16 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HashedId8(pub [u8; 8]);

impl HashedId8 {
    /// A locally administered MAC address that changes with the certificate.
    pub fn mac_address(self) -> [u8; 6] {
        let [a, b, c, d, e, ..] = self.0;
        [2, a, b, c, d, e]
    }

    /// The HashedId3 of the same certificate.
    pub fn id3(self) -> [u8; 3] {
        let [.., a, b, c] = self.0;
        [a, b, c]
    }
}

impl fmt::Display for HashedId8 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl fmt::Debug for HashedId8 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A hash function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HashAlgorithm {
    /// For keys on the 256-bit curves.
    Sha256,
    /// For keys on the 384-bit curves.
    Sha384,
}

impl HashAlgorithm {
    /// The hash that goes with keys on `curve`.
    pub fn of(curve: Curve) -> Self {
        if curve.field_len() == 48 { Self::Sha384 } else { Self::Sha256 }
    }

    /// Hashes `bytes`.
    pub fn digest(self, bytes: &[u8]) -> Digest {
        self.digest_of(|sink| sink.put(bytes))
    }

    pub(crate) fn digest_of(self, write: impl FnOnce(&mut dyn Sink)) -> Digest {
        match self {
            Self::Sha256 => {
                // Dropping a hasher wipes it, which these public bytes do not need.
                let mut hasher = ManuallyDrop::new(Sha256::new());
                write(&mut *hasher);
                Digest::Sha256(hasher.finalize_reset().into())
            }
            Self::Sha384 => {
                let mut hasher = Sha384::new();
                write(&mut hasher);
                Digest::Sha384(hasher.finalize().into())
            }
        }
    }
}

impl Sink for Sha256 {
    fn put(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }
}

impl Sink for Sha384 {
    fn put(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }
}

/// The output of a [`HashAlgorithm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Digest {
    Sha256([u8; 32]),
    Sha384([u8; 48]),
}

impl Digest {
    /// The function that made it.
    pub fn algorithm(&self) -> HashAlgorithm {
        match self {
            Self::Sha256(_) => HashAlgorithm::Sha256,
            Self::Sha384(_) => HashAlgorithm::Sha384,
        }
    }

    /// All of its bytes.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Sha256(bytes) => bytes,
            Self::Sha384(bytes) => bytes,
        }
    }

    /// Its last eight bytes.
    pub fn id(&self) -> HashedId8 {
        HashedId8(self.tail())
    }

    /// Its last ten bytes, by which an IEEE 1609.2 CRL names a certificate.
    pub fn id10(&self) -> [u8; 10] {
        self.tail()
    }

    pub(crate) fn tail<const N: usize>(&self) -> [u8; N] {
        const { assert!(N <= 32) };
        self.as_bytes().last_chunk().copied().unwrap_or([0; N])
    }

    /// `H(self ‖ signer)`: what ECDSA signs, given the hashes of the data and of the signer's
    /// certificate. The second keeps a signature from moving to another certificate.
    pub(crate) fn bound_to(&self, signer: &Self) -> Self {
        self.algorithm().digest_of(|sink| {
            sink.put(self.as_bytes());
            sink.put(signer.as_bytes());
        })
    }
}
