//! ECQV implicit certificates, on any 256-bit curve. The certificate's format is the caller's.
//!
//! ```
//! use wayseal_ec::ecqv::{self, CertificateHash, Response};
//! use wayseal_ec::{Curve, SecretKey};
//!
//! # let mut rng = <rand_chacha::ChaCha20Rng as rand_core::SeedableRng>::from_seed([0; 32]);
//! let authority = SecretKey::generate(Curve::NistP256, &mut rng);
//! let (request_secret, request) = ecqv::request(Curve::NistP256, &mut rng);
//!
//! // The certificate must hold the reconstruction value, and its hash must cover the issuer's key.
//! let hash_of = |value: &wayseal_ec::PublicKey| {
//!     CertificateHash::ieee_1609_2(value.to_sec1().as_ref(), authority.public_key().to_sec1().as_ref())
//! };
//! let issued = ecqv::issue(&authority, &request, &mut rng, hash_of).unwrap();
//!
//! let (reconstruction, hash) = (issued.reconstruction.point(), hash_of(&issued.reconstruction));
//! let response = Response { request_secret: &request_secret, reconstruction, hash, contribution: &issued.contribution };
//! let key = ecqv::validate(&authority.public_key(), &response).unwrap();
//!
//! let signature = key.sign(&[7; 32], &mut rng);
//! let extracted = ecqv::extract_vartime(&authority.public_key(), reconstruction, hash).unwrap();
//! assert!(extracted.verify_vartime(&[7; 32], signature.whole()));
//! ```

mod batch;

use rand_core::CryptoRng;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::secret::Nonces;
use crate::secret::group::{Group, with_group};
use crate::{Curve, EncodedPoint, Key, PublicKey, SecretKey, declassify};
pub use batch::{Refused, validate_batch};

/// The integer that ties an implicit key to its certificate, big-endian.
///
/// The two rules give different keys for the same certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CertificateHash(pub [u8; 32]);

impl CertificateHash {
    /// `SHA-256(SHA-256(to_be_signed) ‖ SHA-256(issuer_certificate))`: the rule of issued V2X
    /// certificates.
    pub fn ieee_1609_2(to_be_signed: &[u8], issuer_certificate: &[u8]) -> Self {
        let mut hasher = Sha256::new();
        let mut hash = |bytes: &[u8]| -> [u8; 32] {
            hasher.update(bytes);
            hasher.finalize_reset().into()
        };
        let hashes = [hash(to_be_signed), hash(issuer_certificate)];
        Self(hash(hashes.as_flattened()))
    }

    /// The leftmost 255 bits of `SHA-256(certificate)`: the rule of SEC 4 and of the CAMP vectors.
    ///
    /// It covers the issuer's key only if `certificate` does. If not, an issuer can choose its key
    /// to make the subject's the identity, so extract such keys before verifying under them.
    pub fn sec_4(certificate: &[u8]) -> Self {
        let hash = Sha256::digest(certificate);
        Self(core::array::from_fn(|i| {
            hash[i] >> 1 | i.checked_sub(1).map_or(0, |above| hash[above] << 7)
        }))
    }
}

/// What an issuer hands back, besides the certificate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Issued {
    /// The public reconstruction value, which goes in the certificate.
    pub reconstruction: PublicKey,
    /// The private-key contribution, for the requester alone.
    pub contribution: SecretKey,
}

/// An issuer's answer, as the requester holds it.
#[derive(Clone, Copy, Debug)]
pub struct Response<'a> {
    /// The secret of the request that this answers.
    pub request_secret: &'a SecretKey,
    /// From the certificate.
    pub reconstruction: EncodedPoint<'a>,
    /// Of the certificate.
    pub hash: CertificateHash,
    /// From the issuer.
    pub contribution: &'a SecretKey,
}

impl Response<'_> {
    fn is_on(&self, curve: Curve) -> bool {
        self.request_secret.curve() == curve && self.contribution.curve() == curve
    }

    /// `hash·request_secret + contribution`, which is yet to be validated.
    fn key(&self, curve: Curve) -> Option<SecretKey> {
        let key = || with_group!(curve, G => G::multiply_add(&self.hash.0, self.request_secret, self.contribution));
        SecretKey::from_reduced(curve, self.is_on(curve).then(key)?)
    }
}

/// A secret to keep, and the public request to send to the issuer.
pub fn request(curve: Curve, rng: &mut (impl CryptoRng + ?Sized)) -> (SecretKey, PublicKey) {
    let secret = SecretKey::generate(curve, rng);
    let request = secret.public_key();
    (secret, request)
}

/// Answers a request. `certify` makes the certificate that holds the reconstruction value, and
/// returns its hash; its last call counts. `None` if the two keys are on different curves.
///
/// The issuer's key and nonce are handled in constant time. **`rng` must not repeat**: the nonce is
/// chosen before the certificate exists, and two certificates with one nonce reveal the issuer's key.
pub fn issue(
    issuer: &SecretKey,
    request: &PublicKey,
    rng: &mut (impl CryptoRng + ?Sized),
    mut certify: impl FnMut(&PublicKey) -> CertificateHash,
) -> Option<Issued> {
    let curve = Some(issuer.curve()).filter(|&curve| curve == request.curve())?;
    let mut nonces =
        Nonces::new(b"ECQV", curve, rng, &[issuer.expose_bytes(), request.to_sec1().as_ref()]);
    // A zero hash or contribution has negligible probability, so a run of them is a broken `certify`.
    (0..4).find_map(|_| with_group!(curve, G => try_issue::<G>(issuer, request, &nonces.next::<G>(), &mut certify)))
}

fn try_issue<G: Group>(
    issuer: &SecretKey,
    request: &PublicKey,
    nonce: &G::Scalar,
    certify: &mut dyn FnMut(&PublicKey) -> CertificateHash,
) -> Option<Issued> {
    let reconstruction = G::times_generator(issuer.curve(), nonce, Some(request))?;
    let hash = G::reduce(&certify(&reconstruction).0);
    // With either of these zero, the contribution would be the issuer's key.
    if declassify(G::is_zero(&hash) | G::is_zero(nonce)) {
        return None;
    }
    let contribution = Zeroizing::new(hash * *nonce + *issuer.to_scalar::<G>());
    Some(Issued {
        reconstruction,
        contribution: SecretKey::from_scalar::<G>(issuer.curve(), &contribution)?,
    })
}

/// The requester's private key, if it is the one that others will extract from the certificate.
/// Only that outcome depends on the secrets.
pub fn validate(issuer: &PublicKey, response: &Response) -> Option<SecretKey> {
    let extracted = extract_vartime(issuer, response.reconstruction, response.hash)?;
    response.key(issuer.curve()).filter(|key| declassify(key.public_key().equals(&extracted)))
}

/// The public key of a certificate. See [`Key::resolve_vartime`] for what that does not prove, and
/// [`Key::Implicit`] for verifying without extracting.
pub fn extract_vartime(
    issuer: &PublicKey,
    reconstruction: EncodedPoint,
    hash: CertificateHash,
) -> Option<PublicKey> {
    Key::Implicit { reconstruction, hash: hash.0, issuer, issuer_table: None }.resolve_vartime()
}
