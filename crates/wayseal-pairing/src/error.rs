//! Why something is refused.

use crate::Verdict;
use crate::choices::{CurveId, Profile};

/// The result of this crate's operations.
pub type Result<T = ()> = core::result::Result<T, Error>;

/// Why something is refused, with the values that were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("{0}")]
    Malformed(&'static str),
    #[error("{0}")]
    Invalid(&'static str),
    #[error("this is {found}, not {expected}")]
    WrongFile { found: &'static str, expected: &'static str },
    #[error("the file has format version {0}, which this release does not know")]
    Version(u8),
    #[error("this is for the curve {found}, not {expected}")]
    OtherCurve { found: CurveId, expected: CurveId },
    #[error("{what} of {len} bytes is past the limit of {limit}")]
    TooLong { what: &'static str, len: usize, limit: usize },
    #[error(
        "a plate has common letters, digits and separators that pass for no others, and {0:?} is none of them"
    )]
    PlateCharacter(char),
    #[error("the signature does not verify")]
    BadSignature,
    #[error("{0} does not verify")]
    BadProof(&'static str),
    #[error("it does not decrypt: it is for someone else, or it was changed")]
    Undecryptable,
    #[error("it was made {:.3} s ago, and the limit is 30 s", seconds(*.age))]
    Stale { age: u64 },
    #[error("it is dated {:.3} s ahead, and the limit is 30 s", seconds(*.ahead))]
    Future { ahead: u64 },
    #[error("the replay cache is too full to vouch for its time")]
    Forgotten,
    #[error("it is a replay of something already accepted")]
    Replay,
    #[error("there is no key for epoch {epoch}; the keys are for epochs {first} to {last}")]
    NoKey { epoch: u32, first: u32, last: u32 },
    #[error("its key is for epoch {found}, but its time is in epoch {current}")]
    OutsideEpoch { found: u32, current: u32 },
    #[error("{0} is revoked")]
    Revoked(&'static str),
    #[error("it belongs to another group's issuer")]
    OtherGroup,
    #[error("it is from the older epoch {found}, and the group is in epoch {current}")]
    OlderEpoch { found: u32, current: u32 },
    #[error("it is from epoch {found}, and this group file ends at {current}; get the new one")]
    NewerEpoch { found: u32, current: u32 },
    #[error("the group file expired {:.0} s ago; get a renewed one", seconds(*.ago))]
    GroupExpired { ago: u64 },
    #[error("the manifest expired {:.0} s ago", seconds(*.ago))]
    Expired { ago: u64 },
    #[error("the update is for another target")]
    OtherTarget,
    #[error("version {version} would be a rollback from version {installed}")]
    Rollback { version: u64, installed: u64 },
    #[error("the image has changed: its size or hash is not the manifest's")]
    ChangedImage,
    #[error("the signature is valid, but names nobody who is registered")]
    Untraceable,
    #[error("profile {0} is not accepted here")]
    Profile(Profile),
    #[error("revocation list {found} is older than list {current}")]
    OlderList { found: u64, current: u64 },
    #[error("revocation cannot be excluded: {0}")]
    RevocationUnknown(&'static str),
    #[error("{0}")]
    NoRing(&'static str),
}

fn seconds(micros: u64) -> f64 {
    micros as f64 / 1e6
}

impl Error {
    /// The verdict that this error leads to.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Malformed(_) | Self::Invalid(_) | Self::PlateCharacter(_) => Verdict::Malformed,
            Self::WrongFile { .. } | Self::Version(_) => Verdict::Unsupported,
            Self::OtherCurve { .. } | Self::TooLong { .. } => Verdict::Unsupported,
            Self::BadSignature | Self::BadProof(_) => Verdict::BadSignature,
            Self::Undecryptable => Verdict::Encrypted,
            Self::Stale { .. } | Self::Forgotten | Self::OlderList { .. } => Verdict::Stale,
            Self::Future { .. } => Verdict::Future,
            Self::Replay => Verdict::Replay,
            Self::NoKey { .. } | Self::OutsideEpoch { .. } => Verdict::OutsideValidity,
            Self::Revoked(_) => Verdict::Revoked,
            Self::RevocationUnknown(_) => Verdict::RevocationUnknown,
            Self::OtherGroup => Verdict::OtherGroup,
            Self::OlderEpoch { .. } => Verdict::OlderEpoch,
            Self::NewerEpoch { .. } => Verdict::NewerEpoch,
            Self::GroupExpired { .. } => Verdict::GroupExpired,
            Self::Expired { .. } => Verdict::Expired,
            Self::OtherTarget => Verdict::OtherTarget,
            Self::Rollback { .. } => Verdict::Rollback,
            Self::ChangedImage => Verdict::ChangedImage,
            Self::Untraceable => Verdict::Untraceable,
            Self::Profile(_) => Verdict::NotPermitted,
            Self::NoRing(_) => Verdict::NoRing,
        }
    }

    /// Whether a check failed, as opposed to the input being unusable.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.verdict(), Verdict::Malformed | Verdict::Unsupported)
    }
}

pub(crate) fn require(holds: bool, otherwise: Error) -> Result {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub(crate) fn limit(what: &'static str, len: usize, limit: usize) -> Result {
    require(len <= limit, Error::TooLong { what, len, limit })
}
