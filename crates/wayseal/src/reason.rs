//! Verdicts, and the reasons behind them.

use core::fmt;
use core::time::Duration;

use wayseal_ec::Curve;

use crate::wire::{DecodeError, DecodeFault, Validity};
use crate::{HashedId8, Time, Warning};

/// What became of a frame. The first that applies wins, in the order of this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// The PSID is not in the certificate, or is not the one in the WSMP header.
    NotPermitted,
    /// Generated outside the certificate's region.
    OutsideRegion,
    /// Too old, or past its expiry time.
    Stale,
    /// Generated too far ahead of the receiver's clock.
    Future,
    /// The same signed data from the same signer was already accepted.
    Replay,
    /// Every check passed.
    Valid,
}

impl Verdict {
    /// The name in output rows, such as `bad_signature`.
    pub fn name(self) -> &'static str {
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
            Self::Replay => "replay",
            Self::Valid => "valid",
        }
    }

    /// False for `valid`, and for frames that hold nothing to verify.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::NotV2x | Self::Unsigned | Self::Encrypted | Self::Valid)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why a message is not valid, with the values that were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Reason {
    #[error("the SPDU is unsecured data")]
    Unsigned,
    #[error("the SPDU is encrypted")]
    Encrypted,
    #[error("{0} of the SPDU")]
    Decode(DecodeError),
    #[error("the SPDU is a certificate request")]
    CertificateRequest,
    #[error("the SPDU is marked as data of protocol {functional_type}, not of an application")]
    NotApplicationData { functional_type: u8 },
    #[error("the signature covers a payload that the SPDU leaves out")]
    OmittedPayload,
    #[error("the message expires at {expiry}, which is not after its generation")]
    ExpiresAtOnce { expiry: Time },
    #[error("a {what} of {len} bytes is past the limit of {limit}")]
    TooLong { what: &'static str, len: usize, limit: usize },
    #[error("this build leaves out {curve}")]
    CurveNotBuilt { curve: Curve },
    #[error("the chain has more than 8 certificates")]
    ChainTooLong,
    #[error("another certificate with the HashedId8 {id} is already trusted")]
    IdCollision { id: HashedId8 },
    #[error("certificate {id} has not been seen")]
    UnknownSigner { id: HashedId8 },
    #[error("certificate {id} has not been seen, or was let go after a minute of silence")]
    SignerSilent { id: HashedId8 },
    #[error(
        "certificate {id} is not held, and may have been dropped: {} was full",
        FullStore::Senders
    )]
    SignerDropped { id: HashedId8 },
    #[error("the signer is `self`, which names no key")]
    SelfSigned,
    #[error("the signature does not verify under the signer's key")]
    BadSignature,
    #[error("the signature is on {signature} and the signer's key on {key}")]
    WrongCurve { signature: Curve, key: Curve },
    #[error("issuer {id} is unknown")]
    UnknownIssuer { id: HashedId8 },
    #[error("the chain ends at {id}, which is self-signed and not a trust anchor")]
    UntrustedRoot { id: HashedId8 },
    #[error("root {id} comes from a trust list that ended at {until}")]
    TrustListEnded { id: HashedId8, until: Time },
    #[error("authority {id} was withdrawn by a trust list of {root}")]
    Withdrawn { id: HashedId8, root: HashedId8 },
    #[error(
        "a trust list of {root} withdraws authorities that were not noted: {} was full",
        FullStore::Authorities
    )]
    WithdrawalDropped { root: HashedId8 },
    #[error("a list names certificate {id}, and only issuer {issuer} can tell whether it may")]
    MayBeRevoked { id: HashedId8, issuer: HashedId8 },
    #[error("certificate {id} is revoked")]
    Revoked { id: HashedId8 },
    #[error("a list that may revoke certificate {id} was dropped: {} was full", FullStore::Lists)]
    ListDropped { id: HashedId8 },
    #[error("certificate {id} {fault}")]
    BadCertificate { id: HashedId8, fault: CertificateFault },
    #[error("{time} is outside the certificate's validity, {} to {}", validity.start, validity.end)]
    OutsideValidity { time: Time, validity: Validity },
    #[error("the certificate does not permit PSID {psid}")]
    NotPermitted { psid: u32 },
    #[error("the WSMP header names PSID {header}, and the signature PSID {signed}")]
    PsidMismatch { header: u32, signed: u32 },
    #[error("the message was generated outside the region of certificate {id}")]
    OutsideRegion { id: HashedId8 },
    #[error("the message is {age:?} old; the limit is {limit:?}")]
    Stale { age: Duration, limit: Duration },
    #[error("the message expired {ago:?} ago")]
    Expired { ago: Duration },
    #[error("the message is {age:?} old, and its certificate ended at {end}")]
    OutlivedCertificate { age: Duration, end: Time },
    #[error("a replay cannot be excluded: {} was full", FullStore::Histories)]
    HistoryDropped,
    #[error("the message is no newer than {horizon}, where the sender's replay history ends")]
    BehindHistory { horizon: Time },
    #[error("the message is {ahead:?} ahead of the clock; the limit is {limit:?}")]
    Future { ahead: Duration, limit: Duration },
    #[error("the same signed data from this signer was already accepted")]
    Replay,
    #[error("strict policy: {0}")]
    Strict(Warning),
}

impl From<DecodeError> for Reason {
    fn from(error: DecodeError) -> Self {
        Self::Decode(error)
    }
}

impl Reason {
    /// The verdict that this reason leads to.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Unsigned => Verdict::Unsigned,
            Self::Encrypted => Verdict::Encrypted,
            Self::Decode(DecodeError { fault: DecodeFault::Unsupported(_), .. })
            | Self::CertificateRequest
            | Self::NotApplicationData { .. }
            | Self::OmittedPayload
            | Self::WithdrawalDropped { .. }
            | Self::ListDropped { .. }
            | Self::HistoryDropped
            | Self::TooLong { .. }
            | Self::CurveNotBuilt { .. }
            | Self::ChainTooLong
            | Self::IdCollision { .. } => Verdict::Unsupported,
            Self::Decode(_) | Self::ExpiresAtOnce { .. } => Verdict::Malformed,
            Self::UnknownSigner { .. }
            | Self::SignerSilent { .. }
            | Self::SignerDropped { .. }
            | Self::SelfSigned => Verdict::UnknownSigner,
            Self::BadSignature | Self::WrongCurve { .. } => Verdict::BadSignature,
            Self::UnknownIssuer { .. }
            | Self::MayBeRevoked { .. }
            | Self::UntrustedRoot { .. }
            | Self::TrustListEnded { .. }
            | Self::Withdrawn { .. } => Verdict::UnknownIssuer,
            Self::Revoked { .. } => Verdict::Revoked,
            Self::BadCertificate { .. } => Verdict::BadCertificate,
            Self::OutsideValidity { .. } => Verdict::OutsideValidity,
            Self::NotPermitted { .. } | Self::PsidMismatch { .. } => Verdict::NotPermitted,
            Self::OutsideRegion { .. } => Verdict::OutsideRegion,
            Self::Stale { .. }
            | Self::Expired { .. }
            | Self::OutlivedCertificate { .. }
            | Self::BehindHistory { .. } => Verdict::Stale,
            Self::Future { .. } => Verdict::Future,
            Self::Replay => Verdict::Replay,
            Self::Strict(warning) => warning.strict_verdict(),
        }
    }

    /// The store that was full, if the fault lies there and not in the message.
    pub fn full_store(&self) -> Option<FullStore> {
        match self {
            Self::WithdrawalDropped { .. } => Some(FullStore::Authorities),
            Self::SignerDropped { .. } => Some(FullStore::Senders),
            Self::HistoryDropped => Some(FullStore::Histories),
            Self::ListDropped { .. } => Some(FullStore::Lists),
            _ => None,
        }
    }
}

/// A store that had to drop something which a verdict needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FullStore {
    /// Anchors and intermediates, with what their trust lists say.
    Authorities,
    /// The certificates that have signed messages.
    Senders,
    /// What each sender has had accepted.
    Histories,
    /// Revocation lists.
    Lists,
}

impl FullStore {
    /// The name in summaries, such as `histories`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Authorities => "authorities",
            Self::Senders => "senders",
            Self::Histories => "histories",
            Self::Lists => "lists",
        }
    }
}

impl fmt::Display for FullStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Authorities => "the store of authorities",
            Self::Senders => "the store of senders' certificates",
            Self::Histories => "the store of replay histories",
            Self::Lists => "the store of revocation lists",
        })
    }
}

/// What is wrong with one certificate of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CertificateFault {
    #[error(
        "is neither explicit, with a key and a signature, nor implicit, with a reconstruction value alone"
    )]
    WrongForm,
    #[error("has a key that is not a whole point of its curve")]
    InvalidKey,
    #[error("names a hash or curve that is not its issuer's")]
    WrongAlgorithm,
    #[error("has a signature that does not verify under its issuer's key")]
    BadSignature,
    #[error("has PSID {psid} twice")]
    PsidTwice { psid: u32 },
    #[error("has more than one group of permissions for all PSIDs")]
    AllTwice,
    #[error("comes from a certificate whose least chain length is below 1")]
    NoChainLength,
    #[error("has a range for PSID {psid} whose value and mask differ in length")]
    UnevenMask { psid: u32 },
    #[error("has a region that is empty, inverted, crosses itself or has an unknown corner")]
    InvalidRegion,
    #[error("claims assurance {own:#04x}, above the {issuer:#04x} of its issuer")]
    ExceedsAssurance { own: u8, issuer: u8 },
    #[error("comes from a certificate that may not issue any")]
    IssuerMayNotIssue,
    #[error("is valid from {} to {}, which is not within its issuer's {} to {}", own.start, own.end, issuer.start, issuer.end)]
    ExceedsValidity { own: Validity, issuer: Validity },
    #[error("has a region that is not within its issuer's")]
    ExceedsRegion,
    #[error("has PSID {psid}, which {authority} may not grant")]
    PsidNotGranted { psid: u32, authority: HashedId8 },
    #[error("covers all PSIDs, which {authority} may not grant")]
    AllNotGranted { authority: HashedId8 },
    #[error("has an SSP for PSID {psid} that {authority} may not grant")]
    SspNotGranted { psid: u32, authority: HashedId8 },
    #[error(
        "lies {depth} below {authority}, which allows no such chain or end entity for PSID {psid}"
    )]
    WrongDepth { psid: u32, authority: HashedId8, depth: u8 },
}
