//! ECQV and ECDSA on their own. A certificate here is the compressed reconstruction value, then any
//! bytes, and is hashed as in SEC 4.

use pyo3::prelude::*;
use sha2::{Digest, Sha256};
use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::{
    self, Backend, Check, Curve, EncodedPoint, Key, NoncePoint, Outcome, PublicKey, Signature,
};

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

/// Either form that `SecretKey.sign` gives.
fn signature(bytes: &[u8]) -> Option<Signature<'_>> {
    let (r, s) = bytes.split_last_chunk::<32>()?;
    match r {
        [tag @ (2 | 3), x @ ..] if x.len() == 32 => {
            Some(Signature { r: NoncePoint::Whole { x, y_is_odd: *tag == 3 }, s })
        }
        _ => (r.len() == 32).then_some(Signature { r: NoncePoint::XOnly(r), s }),
    }
}

/// Anyone can make up a certificate together with a signature of that very certificate.
fn is_digest_of(certificate: &[u8], digest: &[u8]) -> bool {
    let hashes = [Sha256::digest(certificate).into(), CertificateHash::sec_4(certificate).0];
    hashes.iter().any(|it: &[u8; 32]| digest.starts_with(it))
}

fn response<'a>(
    request_secret: &'a SecretKey,
    certificate: &'a [u8],
    contribution: &'a SecretKey,
) -> Result<Response<'a>> {
    Ok(Response {
        request_secret: &request_secret.0,
        reconstruction: reconstruction(certificate)?,
        hash: CertificateHash::sec_4(certificate),
        contribution: &contribution.0,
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

    /// The ECDSA signature of a digest: r, then s. With `whole`, the compressed point R takes the
    /// place of r, which lets `verify_batch` sum it with others.
    #[pyo3(signature = (digest, *, whole=false))]
    fn sign(&self, digest: &[u8], whole: bool) -> Result<Vec<u8>> {
        let signed = self.0.sign(digest, &mut rng()?);
        let Signature { r, s } = if whole { signed.whole() } else { signed.x_only() };
        Ok(match r {
            NoncePoint::Whole { x, y_is_odd } => [&[2 + u8::from(y_is_odd)], x, s].concat(),
            NoncePoint::XOnly(r) => [r, s].concat(),
        })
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
    let response = response(request_secret, certificate, contribution)?;
    let key = ecqv::validate(&public(request_secret.0.curve(), issuer)?, &response);
    key.map(SecretKey).ok_or_else(|| {
        rejected(
            wayseal::Verdict::BadCertificate,
            "the contribution does not give the certificate's key",
        )
    })
}

/// The private keys of many certificates, or none of them. Each response is a request's secret, the
/// certificate and the contribution.
#[pyfunction]
pub(crate) fn ecqv_validate_batch(
    py: Python,
    issuer: &[u8],
    responses: Vec<(Py<SecretKey>, Vec<u8>, Py<SecretKey>)>,
) -> Result<Vec<SecretKey>> {
    let Some((first, ..)) = responses.first() else { return Ok(Vec::new()) };
    let issuer = public(first.get().0.curve(), issuer)?;
    let responses = responses
        .iter()
        .map(|(secret, certificate, contribution)| {
            response(secret.get(), certificate, contribution.get())
        })
        .collect::<Result<Vec<_>>>()?;
    py.detach(|| {
        // Growing would leave copies of the keys behind.
        let mut keys = Vec::with_capacity(responses.len());
        let keep = |key| keys.push(SecretKey(key));
        ecqv::validate_batch(Backend::detect(), &issuer, &responses, &mut rng()?, keep)
            .map_err(|refused| rejected(wayseal::Verdict::BadCertificate, refused))?;
        Ok(keys)
    })
}

/// The certificate's public key. Only a signature under it shows that the certificate is genuine,
/// and only if the message is not the certificate itself. `verify_batch` checks both.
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
    let is_valid =
        self::signature(signature).is_some_and(|it| py.detach(|| key.verify_vartime(digest, it)));
    if is_valid {
        Ok(())
    } else {
        Err(rejected(wayseal::Verdict::BadSignature, "the signature does not verify"))
    }
}

/// Whether each signature is valid. Each entry is the signer's certificate, the digest and the
/// signature. A signature of the signer's own certificate is never valid, because anyone can make one.
#[pyfunction]
#[pyo3(signature = (issuer, signed, *, curve="nistP256"))]
pub(crate) fn ecqv_verify_batch(
    py: Python,
    issuer: &[u8],
    signed: Vec<(Vec<u8>, Vec<u8>, Vec<u8>)>,
    curve: &str,
) -> Result<Vec<bool>> {
    let issuer = &public(named(curve)?, issuer)?;
    let issuer_bytes = compressed(issuer);
    py.detach(|| {
        // Unless its hash covers the issuer's key, a certificate may give the identity as a key,
        // which only extracting it shows.
        let extract = |certificate: &[u8]| {
            let point = reconstruction(certificate).ok()?;
            let covers_issuer = certificate.windows(POINT_LEN).any(|it| it == issuer_bytes);
            let hash = CertificateHash::sec_4(certificate);
            if covers_issuer {
                Some(None)
            } else {
                ecqv::extract_vartime(issuer, point, hash).map(Some)
            }
        };
        let extracted: Vec<_> =
            signed.iter().map(|(certificate, ..)| extract(certificate)).collect();
        let read =
            signed.iter().zip(&extracted).map(|((certificate, digest, bytes), extracted)| {
                let key = match extracted.as_ref()? {
                    Some(key) => key.into(),
                    None => Key::Implicit {
                        reconstruction: reconstruction(certificate).ok()?,
                        hash: CertificateHash::sec_4(certificate).0,
                        issuer,
                        issuer_table: None,
                    },
                };
                let signature = signature(bytes).filter(|_| !is_digest_of(certificate, digest))?;
                Some(Check::new(key, digest, signature))
            });
        let read: Vec<_> = read.collect();
        let mut checks: Vec<_> = read.iter().flatten().copied().collect();
        Backend::detect().verify_batch_vartime(&mut checks, &mut rng()?);
        let mut outcomes = checks.iter().map(Check::outcome);
        Ok(read
            .iter()
            .map(|it| it.is_some() && outcomes.next() == Some(Some(Outcome::Valid)))
            .collect())
    })
}
