//! ECDSA signing.

use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::group::{Group, with_group};
use super::{Nonces, SecretKey};
use crate::{NoncePoint, OwnedSignature, PublicKey, Signature, declassify};

impl SecretKey {
    /// Signs a digest. One longer than the curve's field loses its last bytes.
    ///
    /// The nonce follows from `rng`, the key and the digest, so a weak `rng` cannot reveal the key.
    pub fn sign(&self, digest: &[u8], rng: &mut (impl CryptoRng + ?Sized)) -> OwnedSignature {
        let digest = &digest[..digest.len().min(self.curve.field_len())];
        self.sign_with(
            digest,
            Nonces::new(b"ECDSA", self.curve, rng, &[self.expose_bytes(), digest]),
        )
    }

    fn sign_with(&self, digest: &[u8], mut nonces: Nonces) -> OwnedSignature {
        loop {
            if let Some(signature) =
                with_group!(self.curve, G => self.try_sign::<G>(digest, &nonces.next::<G>()))
            {
                return signature;
            }
        }
    }

    fn try_sign<G: Group>(&self, digest: &[u8], nonce: &G::Scalar) -> Option<OwnedSignature> {
        let point = G::times_generator(self.curve, nonce, None)?;
        let r = G::reduce(point.point().x());
        let inverse = Zeroizing::new(G::invert(nonce));
        let s = *inverse * (G::reduce(digest) + r * *self.to_scalar::<G>());
        (!declassify(G::is_zero(&r) | G::is_zero(&s))).then(|| OwnedSignature {
            point,
            r: *G::to_integer(&r),
            s: *G::to_integer(&s),
        })
    }
}

impl OwnedSignature {
    /// Restores the whole R of a signature made elsewhere, such as in a hardware token.
    /// `None` unless `r` and `s` are a signature of `key` on `digest`.
    pub fn complete_vartime(key: &PublicKey, digest: &[u8], r: &[u8], s: &[u8]) -> Option<Self> {
        let digest = &digest[..digest.len().min(key.curve().field_len())];
        let key = Some(key)
            .filter(|key| key.verify_vartime(digest, Signature { r: NoncePoint::XOnly(r), s }))?;
        with_group!(key.curve(), G => {
            let r = G::reduce(r);
            let s = G::reduce(s);
            let w = G::invert(&s);
            let point = G::times_generator(key.curve(), &(G::reduce(digest) * w), Some(&G::times(&(r * w), key)?))?;
            Some(Self { point, r: *G::to_integer(&r), s: *G::to_integer(&s) })
        })
    }
}
