//! The one word that sums up a check.

use core::fmt;

/// What became of a frame, a message or an update. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
#[non_exhaustive]
pub enum Verdict {
    /// Every check passed.
    Valid,
    /// A frame of other traffic.
    NotV2x,
    /// A frame without a signature of this scheme.
    Unsigned,
    /// It cannot be read.
    Malformed,
    /// It is of another kind, version or curve, or past a limit.
    Unsupported,
    /// A signature or a proof does not verify.
    BadSignature,
    /// It does not decrypt under this key.
    Encrypted,
    /// It is too old.
    Stale,
    /// It is dated too far ahead.
    Future,
    /// It was accepted before.
    Replay,
    /// No key covers its time.
    OutsideValidity,
    /// Its signer is revoked.
    Revoked,
    /// There is no current revocation list to check it against.
    RevocationUnknown,
    /// It belongs to another group.
    OtherGroup,
    /// It is from an epoch that the group has left.
    OlderEpoch,
    /// It is from a later epoch than the group file.
    NewerEpoch,
    /// The group file has expired.
    GroupExpired,
    /// The manifest has expired.
    Expired,
    /// The update is for another kind of device.
    OtherTarget,
    /// The update is older than the installed version.
    Rollback,
    /// The image is not the manifest's.
    ChangedImage,
    /// Its signer is nobody who is registered.
    Untraceable,
    /// Its profile is not accepted.
    NotPermitted,
    /// The vehicle has no ring to sign with.
    NoRing,
}

impl Verdict {
    /// Every verdict.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name in output rows, such as `bad_signature`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::NotV2x => "not_v2x",
            Self::Unsigned => "unsigned",
            Self::Malformed => "malformed",
            Self::Unsupported => "unsupported",
            Self::BadSignature => "bad_signature",
            Self::Encrypted => "encrypted",
            Self::Stale => "stale",
            Self::Future => "future",
            Self::Replay => "replay",
            Self::OutsideValidity => "outside_validity",
            Self::Revoked => "revoked",
            Self::RevocationUnknown => "revocation_unknown",
            Self::OtherGroup => "other_group",
            Self::OlderEpoch => "older_epoch",
            Self::NewerEpoch => "newer_epoch",
            Self::GroupExpired => "group_expired",
            Self::Expired => "expired",
            Self::OtherTarget => "other_target",
            Self::Rollback => "rollback",
            Self::ChangedImage => "changed_image",
            Self::Untraceable => "untraceable",
            Self::NotPermitted => "not_permitted",
            Self::NoRing => "no_ring",
        }
    }

    /// False for `valid`, and for frames that hold nothing to verify.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Valid | Self::NotV2x | Self::Unsigned)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
