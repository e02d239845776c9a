//! Writing and opening requests and responses. Nothing here knows a store.

use wayseal::ec::{PublicKey, SecretKey};
use wayseal::wire::{self, Certificate, Content, SignedData, Validity};
use wayseal::{Draft, HashAlgorithm, HashedId8, psid};
use wayseal_pki::Held;
use zeroize::Zeroizing;

use crate::asn::convert::{
    read_signature, write_hash_of, write_key, write_signature, write_validity,
};
use crate::asn::scms::*;
use crate::asn::{base, decode, decode_start, encode};
use crate::envelope::{self, data_of};
use crate::{Refusal, Result, Rng};

pub(crate) const ENROLMENT_PATH: &str = "/v3/enrollment-certificate";
pub(crate) const AUTHORIZATION_PATH: &str = "/v3/authorization-certificate";
pub(crate) const CHAIN_PATH: &str = "/v3/ccf-ctl";
pub(crate) const REVOCATION_PATH: &str = "/v3/composite-crl-ctl";
pub(crate) const REGISTRATION_CERTIFICATE_PATH: &str = "/v3/ra-certificate";
/// The series of trust lists that units in the US ask for.
pub(crate) const TRUST_SERIES: [u8; 8] = [3, 0x48, 0, 0, 0, 0, 0, 0];
/// The alternative `signedCertificateRequest`, which OER writes as it writes unsecured data.
const CERTIFICATE_REQUEST: u8 = 0x83;

pub(crate) fn write_pdu(content: Interface) -> Result<Vec<u8>> {
    encode(&Pdu { version: VERSION, content })
}

pub(crate) fn read_pdu(bytes: &[u8]) -> Result<Interface> {
    let Pdu { version: VERSION, content } = decode(bytes)? else {
        return Err(Refusal::Unreadable.into());
    };
    Ok(content)
}

/// That of the request as it was sent.
pub(crate) fn request_hash(request: &[u8]) -> HashedId8 {
    HashAlgorithm::Sha256.digest(request).id()
}

pub(crate) fn sign(content: Interface, signer: &Held, rng: Rng) -> Result<Vec<u8>> {
    let pdu = write_pdu(content)?;
    Ok(signer.credential()?.sign_to_vec(&Draft::new(psid::SECURITY_MANAGEMENT, &pdu), rng)?)
}

/// Signed data and the message in it. The signature is yet to be checked.
pub(crate) fn read_signed(spdu: &[u8]) -> Result<(SignedData<'_>, Interface)> {
    let signed = envelope::parse_signed(spdu, psid::SECURITY_MANAGEMENT)?;
    Ok((signed, read_pdu(data_of(&signed)?)?))
}

/// A certificate to ask for, without permissions yet.
pub(crate) fn template(key: &PublicKey, validity: Validity) -> Result<base::ToBeSignedCertificate> {
    Ok(base::ToBeSignedCertificate {
        id: base::CertificateId::None(()),
        craca: [0; 3].into(),
        crl_series: 0,
        validity: write_validity(validity)?,
        region: None,
        assurance_level: None,
        app_permissions: None,
        issue_permissions: None,
        request_permissions: None,
        can_request_rollover: None,
        encryption_key: None,
        key: base::VerificationKeyIndicator::VerificationKey(write_key(key)?),
    })
}

/// The id that asks for linkage values, which the authorities fill in.
pub(crate) fn linkage_placeholder() -> base::CertificateId {
    use rasn_its::ieee1609dot2::{LinkageData, base_types::LinkageValue};
    let linkage_value = LinkageValue([0; 9].into());
    base::CertificateId::LinkageData(LinkageData {
        i_cert: 0.into(),
        linkage_value,
        group_linkage_value: None,
    })
}

/// An SPDU with a SignedCertificateRequest. Without a `certificate`, its signer is `self`.
pub(crate) fn sign_request(
    content: Interface,
    key: &SecretKey,
    certificate: Option<&[u8]>,
    rng: Rng,
) -> Result<Zeroizing<Vec<u8>>> {
    let pdu = Zeroizing::new(write_pdu(content)?);
    let signer = certificate.map(Certificate::parse).transpose()?;
    let ending = RequestSignature {
        signature: write_signature(&envelope::sign(key, &pdu, signer.as_ref(), rng))?,
        signer: match certificate {
            Some(bytes) => base::Signer::Certificates([decode(bytes)?].into_iter().collect()),
            None => base::Signer::Own(()),
        },
    };
    let request = Zeroizing::new(
        [&encode(&write_hash_of(key.curve()))?[..], &pdu, &encode(&ending)?].concat(),
    );
    let mut spdu = Zeroizing::new(wire::unsecured(&request));
    spdu[1] = CERTIFICATE_REQUEST;
    Ok(spdu)
}

/// A SignedCertificateRequest, whose signature is yet to be checked.
pub(crate) struct SignedRequest<'a> {
    hash: base::HashAlgorithm,
    pub(crate) content: Interface,
    /// The ScmsPdu as it was sent, which is what the signature covers.
    pub(crate) pdu: &'a [u8],
    pub(crate) ending: RequestSignature,
}

impl<'a> SignedRequest<'a> {
    pub(crate) fn parse(spdu: &'a [u8]) -> Result<Self> {
        let Content::CertificateRequest(request) = envelope::parse(spdu)?.content else {
            return Err(Refusal::WrongContent.into());
        };
        let (hash, _, rest) = decode_start(request)?;
        let (Pdu { version: VERSION, content }, pdu, rest) = decode_start(rest)? else {
            return Err(Refusal::Unreadable.into());
        };
        Ok(Self { hash, content, pdu, ending: decode(rest)? })
    }

    /// `None` for the signer `self`.
    pub(crate) fn signer(&self) -> Result<Option<HashedId8>> {
        match &self.ending.signer {
            base::Signer::Own(()) => Ok(None),
            base::Signer::Digest(id) => Ok(Some(HashedId8(**id))),
            base::Signer::Certificates(all) => {
                let first =
                    all.0.first().and_then(|it| encode(it).ok()).ok_or(Refusal::Unreadable)?;
                Ok(Some(Certificate::parse(&first)?.id()))
            }
        }
    }

    pub(crate) fn check(&self, key: &PublicKey, certificate: Option<&Certificate>) -> Result<()> {
        if self.hash != write_hash_of(key.curve())
            || self.signer()? != certificate.map(Certificate::id)
        {
            return Err(Refusal::BadSignature.into());
        }
        envelope::check_signature(
            key,
            self.pdu,
            certificate,
            read_signature(&self.ending.signature)?,
        )
    }
}
