//! What follows from an SPDU alone, whether it is a message or a list.

use crate::Reason;
use crate::wire::{Content, SignedData, Spdu};

/// The signed data of an SPDU, or why there is none to verify.
#[inline]
pub(crate) fn parse(spdu: &[u8]) -> Result<SignedData<'_>, Reason> {
    match Spdu::parse(spdu)?.content {
        Content::Signed(signed) if !signed.signature.curve.is_built() => {
            Err(Reason::CurveNotBuilt { curve: signed.signature.curve })
        }
        Content::Signed(signed) => Ok(signed),
        Content::Unsecured(_) => Err(Reason::Unsigned),
        Content::Encrypted(_) => Err(Reason::Encrypted),
        Content::CertificateRequest(_) => Err(Reason::CertificateRequest),
    }
}

pub(crate) fn check_header(signed: &SignedData) -> Result<(), Reason> {
    let header = &signed.header;
    // HeaderInfo: the generation time is strictly earlier than the expiry time.
    if let Some(expiry) = header.expiry_time.filter(|&it| Some(it) <= header.generation_time) {
        return Err(Reason::ExpiresAtOnce { expiry });
    }
    // PduFunctionalType: such data is not for the application that the PSID names.
    if let Some(functional_type) = header.functional_type {
        return Err(Reason::NotApplicationData { functional_type });
    }
    // SignedDataPayload: the hash of an omitted payload is part of what was signed.
    if signed.omits_payload { Err(Reason::OmittedPayload) } else { Ok(()) }
}
