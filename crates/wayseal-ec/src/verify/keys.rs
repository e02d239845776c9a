//! Validating one key, and verifying under it.

use super::p256;
use crate::foreign::with_foreign_curve;
use crate::{Backend, Curve, EncodedPoint, Key, Outcome, PublicKey, Signature};

impl PublicKey {
    /// `None` unless both coordinates are in range and satisfy the curve's equation.
    pub fn decode_vartime(curve: Curve, point: EncodedPoint) -> Option<Self> {
        Key::Encoded(curve, point).resolve_vartime()
    }

    /// Whether `signature` is this key's on `digest`. [`Backend`] verifies many at once.
    pub fn verify_vartime(&self, digest: &[u8], signature: Signature) -> bool {
        Backend::PORTABLE.verify_vartime(self.into(), digest, signature) == Outcome::Valid
    }
}

impl Key<'_> {
    /// Decodes or extracts the key. `None` if it is not valid, and for a table.
    ///
    /// Extraction authenticates nothing: any point yields a key. An implicit certificate is
    /// genuine only once a signature under its key verifies.
    pub fn resolve_vartime(&self) -> Option<PublicKey> {
        with_foreign_curve!(self.curve(), C => crate::foreign::resolve_vartime::<C>(self), else p256::resolve_vartime(self), absent None)
    }
}
