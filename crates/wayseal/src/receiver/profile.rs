//! The warnings that follow from a message alone, most of them from its application's profile.

use super::message::Message;
use crate::wire::{Payload, SignedData, Signer};
use crate::{Warning, Warnings, psid};

pub(super) fn warnings(signed: &SignedData, message: &Message) -> Warnings {
    let header = &signed.header;
    let has_location = header.generation_location.is_some();
    let has_extras =
        header.expiry_time.is_some() || header.missing_crl.is_some() || header.has_encryption_key;
    let has_learning_request = header.p2pcd_learning_request.is_some();
    let is_denm = header.psid == psid::DENM;
    let has_forbidden_field = match header.psid {
        psid::BSM => has_extras || has_location,
        psid::CAM => has_extras || has_learning_request || has_location,
        psid::DENM => has_extras || has_learning_request,
        _ => false,
    };
    // HeaderInfo: the two ways to ask for a certificate exclude each other.
    let asks_both_ways = has_learning_request && !header.inline_requests.is_empty();
    let is_data_alone = matches!(signed.payload, Payload::Data(_)) && !signed.has_external_hash;

    let mut warnings = Warnings::default();
    warnings.add_if(is_denm && !has_location, Warning::ProfileNeedsLocation);
    warnings.add_if(
        is_denm && matches!(signed.signer, Signer::Digest(_)),
        Warning::ProfileNeedsCertificate,
    );
    warnings.add_if(has_forbidden_field || asks_both_ways, Warning::ProfileForbidsField);
    warnings.add_if(!is_data_alone, Warning::PayloadUnchecked);
    warnings.add_if(header.generation_time.is_none(), Warning::NoGenerationTime);
    warnings.add_if(message.now.is_none(), Warning::NoClock);
    warnings
}
