//! The signatures and keys of single certificates. Nothing here judges trust.

use wayseal_ec::ecqv::CertificateHash;
use wayseal_ec::{Backend, Check, Key, KeyTable, Outcome, PublicKey};

use crate::wire::{Certificate, Issuer, KeyIndicator, SignedData};
use crate::{CertificateFault, Digest, HashAlgorithm, Reason};

/// What it takes to check, or to complete, the certificates that an authority issued.
#[derive(Clone, Copy)]
pub(crate) struct IssuerKey<'a> {
    pub(crate) hash: &'a Digest,
    pub(crate) key: &'a PublicKey,
    pub(crate) table: Option<KeyTable<'a>>,
}

/// The key of a certificate. `Ok(None)` for an implicit one without its issuer.
pub(crate) fn key_of<'a>(
    certificate: &Certificate<'a>,
    issuer: Option<IssuerKey<'a>>,
) -> Result<Option<Key<'a>>, CertificateFault> {
    let indicator = certificate.key();
    let point = indicator.point().whole().ok_or(CertificateFault::InvalidKey)?;
    match (indicator, issuer) {
        (KeyIndicator::Key(curve, _), _) => Ok(Some(Key::Encoded(curve, point))),
        (KeyIndicator::Reconstruction(_), None) => Ok(None),
        (KeyIndicator::Reconstruction(_), Some(issuer)) => {
            match certificate.digest_under(issuer.hash) {
                Digest::Sha256(hash) => Ok(Some(Key::Implicit {
                    reconstruction: point,
                    hash,
                    issuer: issuer.key,
                    issuer_table: issuer.table,
                })),
                Digest::Sha384(_) => Err(CertificateFault::WrongAlgorithm),
            }
        }
    }
}

/// ExplicitCertificate and ImplicitCertificate, in the IEEE 1609.2 ASN.1 modules.
pub(crate) fn check_form(certificate: &Certificate) -> Result<(), CertificateFault> {
    match (
        certificate.is_implicit(),
        certificate.key(),
        certificate.signature(),
        certificate.issuer(),
    ) {
        (false, KeyIndicator::Key(..), Some(_), _) => Ok(()),
        (true, KeyIndicator::Reconstruction(_), None, Issuer::Digest(..)) => Ok(()),
        _ => Err(CertificateFault::WrongForm),
    }
}

/// The issuer's signature on a certificate, ready to verify. `Ok(None)` for an implicit one.
pub(crate) fn issuer_check<'a>(
    certificate: &Certificate<'a>,
    issuer: IssuerKey<'a>,
) -> Result<Option<Check<'a>>, CertificateFault> {
    check_form(certificate)?;
    let curve = issuer.key.curve();
    // IssuerIdentifier: the issuer's hash is the one that goes with its key.
    if certificate.issuer().hash_algorithm() != HashAlgorithm::of(curve)
        || certificate.signature().is_some_and(|signature| signature.curve != curve)
    {
        return Err(CertificateFault::WrongAlgorithm);
    }
    let key = issuer.table.map_or(issuer.key.into(), Key::Table);
    Ok(certificate.signature().map(|signature| {
        Check::new(key, certificate.digest_under(issuer.hash).as_bytes(), signature.value)
    }))
}

pub(crate) fn verify_alone(check: Check) -> Option<Outcome> {
    let mut checks = [check];
    Backend::PORTABLE.verify_each_vartime(&mut checks);
    checks[0].outcome()
}

/// What became of the signature on signed data.
#[derive(Clone, Copy)]
pub(crate) enum SignatureOutcome {
    Verifies,
    Fails(Reason),
    BadKey(CertificateFault),
    /// The certificate is implicit, and its issuer's key is not known.
    NoKey,
}

impl From<Outcome> for SignatureOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Valid => Self::Verifies,
            Outcome::InvalidSignature => Self::Fails(Reason::BadSignature),
            Outcome::InvalidKey => Self::BadKey(CertificateFault::InvalidKey),
        }
    }
}

/// The signature on `signed`, ready to verify, or its outcome if that needs no arithmetic. `key`
/// is what [`key_of`] gives for the signer.
#[inline]
pub(crate) fn signer_check<'a>(
    signed: &SignedData<'a>,
    digest: &Digest,
    key: Result<Option<Key<'a>>, CertificateFault>,
) -> Result<Check<'a>, SignatureOutcome> {
    let key = key.map_err(SignatureOutcome::BadKey)?.ok_or(SignatureOutcome::NoKey)?;
    let signature = signed.signature.curve;
    if key.curve() != signature {
        return Err(SignatureOutcome::Fails(Reason::WrongCurve { signature, key: key.curve() }));
    }
    Ok(Check::new(key, digest.as_bytes(), signed.signature.value))
}

/// `signature_holds` is the outcome of [`issuer_check`], if that is already known.
pub(crate) fn check_issued_by(
    certificate: &Certificate,
    issuer: IssuerKey,
    signature_holds: Option<bool>,
) -> Result<(), CertificateFault> {
    let holds = match signature_holds {
        Some(holds) => holds,
        None => issuer_check(certificate, issuer)?
            .is_none_or(|check| verify_alone(check) == Some(Outcome::Valid)),
    };
    if holds { Ok(()) } else { Err(CertificateFault::BadSignature) }
}

/// The public key of `certificate`. An implicit one needs its issuer's certificate and key.
pub fn public_key(
    certificate: &Certificate,
    issuer: Option<(&Certificate, &PublicKey)>,
) -> Option<PublicKey> {
    let issuer = issuer.map(|(certificate, key)| (certificate.hash(), key));
    let issuer = issuer.as_ref().map(|(hash, key)| IssuerKey { hash, key, table: None });
    key_of(certificate, issuer).ok()??.resolve_vartime()
}

/// Whether `signed` verifies under `key`, the key of `certificate`.
pub fn verify_message(signed: &SignedData, certificate: &Certificate, key: &PublicKey) -> bool {
    let digest = signed.digest_under(&certificate.hash());
    signed.signature.curve == key.curve()
        && key.verify_vartime(digest.as_bytes(), signed.signature.value)
}

/// The hash that ties the key of an implicit certificate to it. `None` under a 384-bit issuer.
pub fn implicit_hash(certificate: &Certificate, issuer: &Certificate) -> Option<CertificateHash> {
    if let Digest::Sha256(hash) = certificate.digest_under(&issuer.hash()) {
        Some(CertificateHash(hash))
    } else {
        None
    }
}

/// Checks the form of `certificate` and, if it is explicit, its signature under `issuer_key`.
/// A self-signed certificate is its own issuer.
pub fn verify(
    certificate: &Certificate,
    issuer: &Certificate,
    issuer_key: &PublicKey,
) -> Result<(), CertificateFault> {
    let hash = match certificate.issuer() {
        Issuer::SelfSigned(algorithm) => algorithm.digest(&[]),
        Issuer::Digest(..) => issuer.hash(),
    };
    check_issued_by(certificate, IssuerKey { hash: &hash, key: issuer_key, table: None }, None)
}
