//! Keys as other tools keep them: PKCS#8 and SubjectPublicKeyInfo, in DER or PEM.

use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{Decode, Encode};
use pkcs8::{AlgorithmIdentifierRef, LineEnding, ObjectIdentifier, PrivateKeyInfoRef};
use pkcs8::{Document, SecretDocument, SubjectPublicKeyInfoRef};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{PrivateKeyDer, SubjectPublicKeyInfoDer};
use sec1::EcPrivateKey;
use wayseal::ec::{Curve, EncodedPoint, PublicKey, SecretKey};
use zeroize::Zeroizing;

use crate::{Error, Result};

const EC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
static CURVES: [(Curve, ObjectIdentifier); 4] = [
    (Curve::NistP256, ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.7")),
    (Curve::BrainpoolP256r1, ObjectIdentifier::new_unwrap("1.3.36.3.3.2.8.1.1.7")),
    (Curve::BrainpoolP384r1, ObjectIdentifier::new_unwrap("1.3.36.3.3.2.8.1.1.11")),
    (Curve::NistP384, ObjectIdentifier::new_unwrap("1.3.132.0.34")),
];
const OTHER_CURVE: Error = Error::Invalid("the key is on no curve that IEEE 1609.2 uses");
const NO_PUBLIC_KEY: Error =
    Error::Invalid("it holds no public key in PEM or DER, such as `openssl pkey -pubout` writes");
const NO_SECRET_KEY: Error =
    Error::Invalid("it holds no unencrypted private key of an elliptic curve, in PEM or DER");

impl From<pkcs8::der::Error> for Error {
    fn from(_: pkcs8::der::Error) -> Self {
        Self::Invalid("a key cannot be encoded")
    }
}

pub(crate) fn oid_of(curve: Curve) -> Result<&'static ObjectIdentifier> {
    CURVES.iter().find(|it| it.0 == curve).map(|it| &it.1).ok_or(OTHER_CURVE)
}

fn curve_of(oid: Option<ObjectIdentifier>) -> Result<Curve> {
    CURVES.iter().find(|it| Some(it.1) == oid).map(|it| it.0).ok_or(OTHER_CURVE)
}

fn algorithm(curve: Curve) -> Result<AlgorithmIdentifierRef<'static>> {
    Ok(AlgorithmIdentifierRef { oid: EC_KEY, parameters: Some(AnyRef::from(oid_of(curve)?)) })
}

/// Not every tool reads a compressed point.
pub(crate) fn uncompressed(key: &PublicKey) -> Vec<u8> {
    match key.point() {
        EncodedPoint::Uncompressed { x, y } => [&[4], x, y].concat(),
        EncodedPoint::Compressed { .. } => key.to_sec1().as_ref().to_vec(),
    }
}

/// Its SubjectPublicKeyInfo.
pub fn public_key_der(key: &PublicKey) -> Result<Vec<u8>> {
    let point = uncompressed(key);
    let subject_public_key = BitStringRef::from_bytes(&point)?;
    Ok(SubjectPublicKeyInfoRef { algorithm: algorithm(key.curve())?, subject_public_key }
        .to_der()?)
}

/// The same in PEM.
pub fn public_key_pem(key: &PublicKey) -> Result<String> {
    Ok(Document::try_from(public_key_der(key)?)?.to_pem("PUBLIC KEY", LineEnding::LF)?)
}

/// Reads either form.
pub fn public_key(file: &[u8]) -> Result<PublicKey> {
    let from_pem = SubjectPublicKeyInfoDer::from_pem_slice(file).ok();
    let info = SubjectPublicKeyInfoRef::from_der(from_pem.as_deref().unwrap_or(file))
        .or(Err(NO_PUBLIC_KEY))?;
    let curve = curve_of(info.algorithm.parameters_oid().ok())?;
    let point = info.subject_public_key.as_bytes().and_then(EncodedPoint::from_sec1);
    point.and_then(|point| PublicKey::decode_vartime(curve, point)).ok_or(NO_PUBLIC_KEY)
}

fn pkcs8(key: &SecretKey) -> Result<SecretDocument> {
    let point = uncompressed(&key.public_key());
    let inner = EcPrivateKey {
        private_key: key.expose_bytes(),
        parameters: None,
        public_key: Some(&point),
    };
    let inner = SecretDocument::encode_msg(&inner)?;
    let info =
        PrivateKeyInfoRef::new(algorithm(key.curve())?, OctetStringRef::new(inner.as_bytes())?);
    Ok(SecretDocument::encode_msg(&info)?)
}

/// Its PKCS#8, unencrypted.
pub fn secret_key_der(key: &SecretKey) -> Result<Zeroizing<Vec<u8>>> {
    Ok(pkcs8(key)?.to_bytes())
}

/// The same in PEM.
pub fn secret_key_pem(key: &SecretKey) -> Result<Zeroizing<String>> {
    Ok(pkcs8(key)?.to_pem("PRIVATE KEY", LineEnding::LF)?)
}

/// Reads either form, and also the SEC 1 form that `openssl ecparam -genkey` writes.
pub fn secret_key(file: &[u8]) -> Result<SecretKey> {
    let from_pem = PrivateKeyDer::from_pem_slice(file).ok().map(Zeroizing::new);
    let der = from_pem.as_ref().map_or(file, |it| it.secret_der());
    let outer = PrivateKeyInfoRef::from_der(der).ok();
    let inner = outer.as_ref().map_or(der, |it| it.private_key.as_bytes());
    let inner = EcPrivateKey::from_der(inner).or(Err(NO_SECRET_KEY))?;
    let oid = outer.and_then(|it| it.algorithm.parameters_oid().ok());
    let curve = curve_of(oid.or(inner.parameters.and_then(|it| it.named_curve())))?;
    SecretKey::from_bytes(curve, inner.private_key).ok_or(NO_SECRET_KEY)
}
