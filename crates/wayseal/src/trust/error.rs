//! Why a certificate or a list was not taken in.

use crate::wire::DecodeError;
use crate::{HashedId8, Reason};

/// Why a certificate was not added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum TrustError {
    /// The bytes are not one certificate in canonical OER.
    #[error("not a certificate: {0}")]
    Decode(DecodeError),
    /// The certificate has `len` bytes, and each slot has room for `limit`.
    #[error("a certificate of {len} bytes is past the limit of {limit}")]
    TooLong { len: usize, limit: usize },
    /// All `limit` slots hold certificates that were given or proven.
    #[error("there is no room for more than {limit} anchors and intermediates")]
    Full { limit: usize },
    /// A different certificate that was given or proven has the same `id`.
    #[error("another certificate has the HashedId8 {id}")]
    IdCollision { id: HashedId8 },
}

impl From<DecodeError> for TrustError {
    fn from(error: DecodeError) -> Self {
        Self::Decode(error)
    }
}

/// Why a revocation list or a trust list was not taken in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum ListError {
    /// Its signature fails, or its signer has no sound chain to an anchor.
    #[error("the list does not verify: {0}")]
    Unverified(Reason),
    /// It is signed for the application `psid`, which carries no such lists.
    #[error("it is signed data for PSID {psid}, not such a list")]
    WrongPsid { psid: u32 },
    /// Its signed payload is ill formed.
    #[error("the list cannot be read: {0} of its payload")]
    Decode(DecodeError),
    /// The certificate `signer` lacks the permission for this list, its series or one of its
    /// entries.
    #[error("its signer {signer} may not issue this list")]
    NotAuthorised { signer: HashedId8 },
    /// It is a manager's trust list, and `signer` was not given as an anchor.
    #[error("its signer {signer} is not itself a trust anchor")]
    SignerNotAnchor { signer: HashedId8 },
    /// A later trust list of the same signer was added before. What this one withdraws still
    /// counts.
    #[error("a newer list is already loaded")]
    Older,
    /// It is a delta of a trust list that has not been added.
    #[error("it changes a list that is not the one loaded")]
    MissingBase,
    /// Only a hash of the list was signed.
    #[error("its payload is not in the SPDU")]
    NoData,
    /// A store is full. Nothing that the list may have revoked or withdrawn is accepted.
    #[error("there is no room for it")]
    NoRoom,
    /// One certificate of a trust list could not be added. The other entries were applied.
    #[error("a certificate in it was refused: {0}")]
    Entry(TrustError),
}
