//! The error code for each refusal.

use crate::Refusal::{self, *};
use crate::Reply;

/// What a request was for. Some codes differ by that.
#[derive(Clone, Copy)]
pub(super) enum Service {
    Enrolment,
    Order,
    Download,
}

pub(super) fn reply(service: Service, refusal: Refusal) -> Reply {
    let (status, code) = match (refusal, service) {
        (NoSuchFile, _) => return Reply::refusal(404, refusal),
        (BadSignature, Service::Download) => (403, 43),
        (ExpiredCredential, Service::Download) => (403, 711),
        (NotEncrypted, _) => (400, 10),
        (Revoked, _) => (400, 20),
        (UnknownDevice, _) => (400, 21),
        (Permissions, _) => (400, 30),
        (Unsupported, _) => (400, 32),
        (Region, _) => (400, 33),
        (Validity, _) => (400, 35),
        (Undecryptable, _) => (400, 41),
        (Unreadable | WrongContent | Incomplete, _) => (400, 42),
        (BadSignature, _) => (400, 43),
        (Future, _) => (400, 50),
        (BadKey, _) => (400, 64),
        (Stale, Service::Enrolment) => (400, 70),
        (Replayed | TooMany, Service::Enrolment) => (400, 71),
        (Stale, Service::Download) => (400, 74),
        (Replayed, Service::Download) => (400, 75),
        (Stale, _) => (400, 77),
        (Replayed, _) => (400, 79),
        (OtherRecipient, _) => (400, 81),
        (TooMany, _) => (400, 710),
        (ExpiredCredential, _) => (400, 712),
        _ => (400, 99),
    };
    Reply { error_code: Some(format!("{status}-{code}")), ..Reply::refusal(status, refusal) }
}
