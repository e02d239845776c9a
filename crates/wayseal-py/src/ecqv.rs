//! ECQV and ECDSA on their own. A certificate here is the compressed reconstruction value, then any
//! bytes, and is hashed as in SEC 4.

use pyo3::prelude::*;
use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::{self, Curve, EncodedPoint, NoncePoint, PublicKey, Signature};

use crate::error::{Result, invalid, rejected};
use crate::rng;

const CURVES: [Curve; 3] = [Curve::NistP256, Curve::Secp256k1, Curve::BrainpoolP256r1];
const POINT_LEN: usize = 33;

fn named(curve: &str) -> Result<Curve> {
    let found = CURVES.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(curve));
    found.ok_or_else(|| {
        invalid(format!("the curves are {}", CURVES.map(|it| it.to_string()).join(", ")))
    })
}

fn public(curve: Curve, bytes: &[u8]) -> Result<PublicKey> {
    let key =
        EncodedPoint::from_sec1(bytes).and_then(|point| PublicKey::decode_vartime(curve, point));
    key.ok_or_else(|| invalid(format!("a public key is not a point of {curve} in SEC 1 form")))
}

fn compressed(key: &PublicKey) -> Vec<u8> {
    [&[2 + u8::from(key.point().y_is_odd())], key.point().x()].concat()
}

fn reconstruction(certificate: &[u8]) -> Result<EncodedPoint<'_>> {
    let point = certificate.get(..POINT_LEN).and_then(EncodedPoint::from_sec1);
    point.ok_or_else(|| {
        rejected(wayseal::Verdict::Malformed, "a certificate starts with a compressed point")
    })
}

/// A secret scalar. It is wiped when it is freed, and never shows in `repr`.
#[pyclass(frozen, module = "wayseal.ecqv")]
pub(crate) struct SecretKey(ec::SecretKey);

#[pymethods]
impl SecretKey {
    /// A new one, or the one that `expose` gave.
    #[new]
    #[pyo3(signature = (secret=None, *, curve="nistP256"))]
    fn new(secret: Option<&[u8]>, curve: &str) -> Result<Self> {
        let Some(secret) = secret else {
            return Ok(Self(ec::SecretKey::generate(named(curve)?, &mut rng()?)));
        };
        ec::SecretKey::from_bytes(named(curve)?, secret)
            .map(Self)
            .ok_or_else(|| invalid("the secret is out of range"))
    }

    /// Its compressed point, which is also an ECQV request.
    fn public_key(&self) -> Vec<u8> {
        compressed(&self.0.public_key())
    }

    /// Its 32 bytes, which Python cannot wipe.
    fn expose(&self) -> &[u8] {
        self.0.expose_bytes()
    }

    /// The ECDSA signature of a digest: r, then s.
    fn sign(&self, digest: &[u8]) -> Result<Vec<u8>> {
        let signed = self.0.sign(digest, &mut rng()?);
        Ok([signed.x_only().r.x(), signed.x_only().s].concat())
    }
}

/// The certificate for a request, and the contribution to its private key.
#[pyfunction]
pub(crate) fn ecqv_issue(
    issuer: &SecretKey,
    request: &[u8],
    content: &[u8],
) -> Result<(Vec<u8>, SecretKey)> {
    let certificate = |value: &PublicKey| [&compressed(value), content].concat();
    let issued = ecqv::issue(&issuer.0, &public(issuer.0.curve(), request)?, &mut rng()?, |it| {
        CertificateHash::sec_4(&certificate(it))
    });
    let issued = issued.ok_or_else(|| invalid("the request is on another curve"))?;
    Ok((certificate(&issued.reconstruction), SecretKey(issued.contribution)))
}

/// The certificate's private key, if the issuer's answer is right.
#[pyfunction]
pub(crate) fn ecqv_validate(
    issuer: &[u8],
    request_secret: &SecretKey,
    certificate: &[u8],
    contribution: &SecretKey,
) -> Result<SecretKey> {
    let reconstruction = reconstruction(certificate)?;
    let hash = CertificateHash::sec_4(certificate);
    let response = Response {
        request_secret: &request_secret.0,
        reconstruction,
        hash,
        contribution: &contribution.0,
    };
    let key = ecqv::validate(&public(request_secret.0.curve(), issuer)?, &response);
    key.map(SecretKey).ok_or_else(|| {
        rejected(
            wayseal::Verdict::BadCertificate,
            "the contribution does not give the certificate's key",
        )
    })
}

/// The certificate's public key. Only a signature under it shows that the certificate is genuine.
#[pyfunction]
#[pyo3(signature = (issuer, certificate, *, curve="nistP256"))]
pub(crate) fn ecqv_extract(issuer: &[u8], certificate: &[u8], curve: &str) -> Result<Vec<u8>> {
    let key = ecqv::extract_vartime(
        &public(named(curve)?, issuer)?,
        reconstruction(certificate)?,
        CertificateHash::sec_4(certificate),
    );
    key.as_ref()
        .map(compressed)
        .ok_or_else(|| rejected(wayseal::Verdict::BadCertificate, "the certificate gives no key"))
}

/// Raises `Rejected` unless the signature of the digest is valid.
#[pyfunction]
#[pyo3(signature = (public_key, digest, signature, *, curve="nistP256"))]
pub(crate) fn ecdsa_verify(
    py: Python,
    public_key: &[u8],
    digest: &[u8],
    signature: &[u8],
    curve: &str,
) -> Result {
    let key = public(named(curve)?, public_key)?;
    let (r, s) = signature.split_at(signature.len() / 2);
    let is_valid = signature.len() == 64
        && py.detach(|| key.verify_vartime(digest, Signature { r: NoncePoint::XOnly(r), s }));
    if is_valid {
        Ok(())
    } else {
        Err(rejected(wayseal::Verdict::BadSignature, "the signature does not verify"))
    }
}
