//! The one word that sums up a frame.

use core::fmt;

/// What became of a frame. The first that applies wins, in the order of this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
#[non_exhaustive]
pub enum Verdict {
    /// Other traffic.
    NotV2x,
    /// V2X traffic without a signature.
    Unsigned,
    /// Nothing to verify without the recipient's key.
    Encrypted,
    /// Not canonical OER, cut short, or a field out of range.
    Malformed,
    /// Another version, an unknown critical choice, past a stated limit, or a store was too full
    /// to judge it.
    Unsupported,
    /// The signer's certificate is not known.
    UnknownSigner,
    /// The key is known and the signature fails.
    BadSignature,
    /// The chain does not reach a trust anchor.
    UnknownIssuer,
    /// A certificate's signature fails, or it exceeds its issuer.
    BadCertificate,
    /// A revocation list names a certificate of the chain.
    Revoked,
    /// Generated outside the certificate's validity period.
    OutsideValidity,
    /// The certificate does not permit the PSID or the payload, or the PSID fits neither.
    NotPermitted,
    /// The sender is outside a region of its chain.
    OutsideRegion,
    /// Too old, or past its expiry time.
    Stale,
    /// Generated too far ahead of the receiver's clock.
    Future,
    /// Another receiving unit heard the same message first. A [`Receiver`](crate::Receiver) knows
    /// no units, so only `wayseal_verify` says this.
    Copy,
    /// The same signed data from the same signer was already accepted.
    Replay,
    /// Every check passed.
    Valid,
}

impl Verdict {
    /// Every verdict, in the order in which they apply.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name in output rows, such as `bad_signature`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::NotV2x => "not_v2x",
            Self::Unsigned => "unsigned",
            Self::Encrypted => "encrypted",
            Self::Malformed => "malformed",
            Self::Unsupported => "unsupported",
            Self::UnknownSigner => "unknown_signer",
            Self::BadSignature => "bad_signature",
            Self::UnknownIssuer => "unknown_issuer",
            Self::BadCertificate => "bad_certificate",
            Self::Revoked => "revoked",
            Self::OutsideValidity => "outside_validity",
            Self::NotPermitted => "not_permitted",
            Self::OutsideRegion => "outside_region",
            Self::Stale => "stale",
            Self::Future => "future",
            Self::Copy => "copy",
            Self::Replay => "replay",
            Self::Valid => "valid",
        }
    }

    /// False for `valid` and `copy`, and for frames that hold nothing to verify.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::NotV2x | Self::Unsigned | Self::Encrypted | Self::Copy | Self::Valid)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
