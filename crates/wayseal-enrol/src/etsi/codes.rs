//! The response code for each refusal.

use crate::Refusal::{self, *};
use crate::asn::etsi::{AuthorizationCode, EnrolmentCode, ValidationCode};

pub(super) fn of_enrolment(refusal: Refusal) -> EnrolmentCode {
    match refusal {
        Unreadable => EnrolmentCode::CantParse,
        WrongContent | NotEncrypted => EnrolmentCode::BadContentType,
        OtherRecipient => EnrolmentCode::NotTheRecipient,
        Undecryptable => EnrolmentCode::DecryptionFailed,
        UnknownDevice => EnrolmentCode::UnknownStation,
        BadSignature => EnrolmentCode::InvalidSignature,
        Revoked | ExpiredCredential => EnrolmentCode::BadStatus,
        Incomplete => EnrolmentCode::Incomplete,
        Permissions => EnrolmentCode::DeniedPermissions,
        BadKey => EnrolmentCode::InvalidKeys,
        _ => EnrolmentCode::Denied,
    }
}

pub(super) fn of_validation(refusal: Refusal) -> ValidationCode {
    match refusal {
        Unreadable => ValidationCode::CantParse,
        WrongContent | NotEncrypted => ValidationCode::BadContentType,
        OtherRecipient => ValidationCode::NotTheRecipient,
        Undecryptable => ValidationCode::DecryptionFailed,
        OtherAuthorizationAuthority => ValidationCode::InvalidAaSignature,
        OtherEnrolmentAuthority => ValidationCode::WrongEa,
        UnknownDevice | Revoked | ExpiredCredential => ValidationCode::UnknownStation,
        BadSignature => ValidationCode::InvalidSignature,
        Stale | Future | Replayed => ValidationCode::Denied,
        TooMany => ValidationCode::TooMany,
        _ => ValidationCode::DeniedPermissions,
    }
}

/// For what the authorization authority refuses by itself.
pub(super) fn of_authorization(refusal: Refusal) -> AuthorizationCode {
    match refusal {
        Unreadable => AuthorizationCode::CantParse,
        WrongContent | NotEncrypted => AuthorizationCode::BadContentType,
        OtherRecipient => AuthorizationCode::NotTheRecipient,
        Undecryptable => AuthorizationCode::DecryptionFailed,
        BadKey | KeysDiffer => AuthorizationCode::KeysDontMatch,
        Incomplete => AuthorizationCode::Incomplete,
        OtherEnrolmentAuthority => AuthorizationCode::UnknownEa,
        _ => AuthorizationCode::DeniedPermissions,
    }
}

/// For what the enrolment authority has refused.
pub(super) fn passed_on(code: ValidationCode) -> AuthorizationCode {
    match code {
        ValidationCode::Ok | ValidationCode::CantParse => AuthorizationCode::EaCantParse,
        ValidationCode::BadContentType => AuthorizationCode::EaBadContentType,
        ValidationCode::NotTheRecipient => AuthorizationCode::EaNotTheRecipient,
        ValidationCode::UnknownAlgorithm => AuthorizationCode::EaUnknownAlgorithm,
        ValidationCode::DecryptionFailed => AuthorizationCode::EaDecryptionFailed,
        ValidationCode::InvalidAa => AuthorizationCode::InvalidAa,
        ValidationCode::InvalidAaSignature => AuthorizationCode::InvalidAaSignature,
        ValidationCode::WrongEa => AuthorizationCode::WrongEa,
        ValidationCode::UnknownStation => AuthorizationCode::UnknownStation,
        ValidationCode::InvalidSignature => AuthorizationCode::InvalidSignature,
        ValidationCode::InvalidEncryptionKey => AuthorizationCode::EaInvalidEncryptionKey,
        ValidationCode::DeniedPermissions => AuthorizationCode::EaDeniedPermissions,
        ValidationCode::TooMany => AuthorizationCode::TooMany,
        ValidationCode::Denied => AuthorizationCode::OutOfSync,
    }
}
