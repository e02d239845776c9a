//! The reasons behind verdicts.

use core::fmt;
use core::time::Duration;

use wayseal_ec::Curve;
use wayseal_payload::MessageType;
use wayseal_payload::ssp::Permission;

use crate::wire::{DecodeError, DecodeFault, Validity};
use crate::{HashedId8, Span, Time, Verdict, Warning};

/// Why a message is not valid, with the values that were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Reason {
    /// The secured protocol data unit (SPDU) carries its data without a signature.
    #[error("the SPDU is unsecured data")]
    Unsigned,
    /// Only the recipient's key can show what the SPDU holds.
    #[error("the SPDU is encrypted")]
    Encrypted,
    /// The bytes are not canonical OER, or use something that Wayseal does not know.
    #[error("{0} of the SPDU")]
    Decode(DecodeError),
    /// The SPDU asks an authority for a certificate, and is no message.
    #[error("the SPDU is a certificate request")]
    CertificateRequest,
    /// The header's `functional_type` assigns the data to another protocol, such as TLS.
    #[error("the SPDU is marked as data of protocol {functional_type}, not of an application")]
    NotApplicationData { functional_type: u8 },
    /// The payload travels apart from the SPDU, and its hash is not given either.
    #[error("the signature covers a payload that the SPDU leaves out")]
    OmittedPayload,
    /// The header's `expiry` is not after its generation time.
    #[error("the message expires at {expiry}, which is not after its generation")]
    ExpiresAtOnce { expiry: Time },
    /// The item `what` has `len` bytes, and the receiver has room for `limit`.
    #[error("a {what} of {len} bytes is past the limit of {limit}")]
    TooLong { what: &'static str, len: usize, limit: usize },
    /// The Cargo feature for `curve` is off.
    #[error("this build leaves out {curve}")]
    CurveNotBuilt { curve: Curve },
    /// No anchor is reached within [`MAX_CHAIN_LEN`](crate::wire::MAX_CHAIN_LEN) certificates.
    #[error("the chain has more than 8 certificates")]
    ChainTooLong,
    /// The attached certificate differs from a proven one that has the same `id`.
    #[error("another certificate with the HashedId8 {id} is already trusted")]
    IdCollision { id: HashedId8 },
    /// The message names its certificate by `id`, and no message has carried it.
    #[error("certificate {id} has not been seen")]
    UnknownSigner { id: HashedId8 },
    /// The same, where the receiver may have held `id` once and let it go as silent.
    #[error("certificate {id} has not been seen, or was let go after a minute of silence")]
    SignerSilent { id: HashedId8 },
    /// The same, where the receiver may have dropped `id` for lack of room.
    #[error(
        "certificate {id} is not held, and may have been dropped: {} was full",
        FullStore::Senders
    )]
    SignerDropped { id: HashedId8 },
    /// The message names no certificate at all.
    #[error("the signer is `self`, which names no key")]
    SelfSigned,
    /// The message was changed, or was signed with another key.
    #[error("the signature does not verify under the signer's key")]
    BadSignature,
    /// The `signature` is on another curve than the certificate's `key`.
    #[error("the signature is on {signature} and the signer's key on {key}")]
    WrongCurve { signature: Curve, key: Curve },
    /// The chain stops because the certificate `id` was never given or seen.
    #[error("issuer {id} is unknown")]
    UnknownIssuer { id: HashedId8 },
    /// The chain is whole, but its root `id` was not given as an anchor.
    #[error("the chain ends at {id}, which is self-signed and not a trust anchor")]
    UntrustedRoot { id: HashedId8 },
    /// The root `id` was an anchor only `until` its trust list ended.
    #[error("root {id} comes from a trust list that ended at {until}")]
    TrustListEnded { id: HashedId8, until: Time },
    /// A trust list signed by `root` has deleted the authority `id`, or no longer holds it.
    #[error("authority {id} was withdrawn by a trust list of {root}")]
    Withdrawn { id: HashedId8, root: HashedId8 },
    /// There was no room to note all that `root` has withdrawn, so nothing below it is accepted.
    #[error(
        "a trust list of {root} withdraws authorities that were not noted: {} was full",
        FullStore::Authorities
    )]
    WithdrawalDropped { root: HashedId8 },
    /// A list names `id`, but without the missing `issuer` it is unknown whether the list applies.
    #[error("a list names certificate {id}, and only issuer {issuer} can tell whether it may")]
    MayBeRevoked { id: HashedId8, issuer: HashedId8 },
    /// A revocation list names `id`, which is the signer or an authority above it.
    #[error("certificate {id} is revoked")]
    Revoked { id: HashedId8 },
    /// There was no room for a list that covers `id`.
    #[error("a list that may revoke certificate {id} was dropped: {} was full", FullStore::Lists)]
    ListDropped { id: HashedId8 },
    /// The certificate `id`, the signer's or one above it, has the `fault`.
    #[error("certificate {id} {fault}")]
    BadCertificate { id: HashedId8, fault: CertificateFault },
    /// The generation `time` lies outside the `validity` of the signer's certificate.
    #[error("{time} is outside the certificate's validity, {} to {}", validity.start, validity.end)]
    OutsideValidity { time: Time, validity: Validity },
    /// The signer's certificate has no permission for the application `psid`.
    #[error("the certificate does not permit PSID {psid}")]
    NotPermitted { psid: u32 },
    /// The unsigned network `header` would deliver the message to another application than the
    /// `signed` one.
    #[error("the WSMP header names PSID {header}, and the signature PSID {signed}")]
    PsidMismatch { header: u32, signed: u32 },
    /// The payload is a message of a `kind` that belongs to another application than `psid`.
    #[error("the payload's type is {kind}, which PSID {psid} does not carry")]
    ForeignMessage { kind: MessageType, psid: u32 },
    /// A CAM or a DENM says something that needs a `permission`, and the certificate lacks that bit.
    #[error("the certificate's SSP lacks the bit for {permission}")]
    ContentNotPermitted { permission: Permission },
    /// The header's location lies outside the region of `id`, the signer or an authority above it.
    #[error("the message was generated outside the region of certificate {id}")]
    OutsideRegion { id: HashedId8 },
    /// The same for the position that the payload gives for its sender.
    #[error("the sender's position is outside the region of certificate {id}")]
    SenderOutsideRegion { id: HashedId8 },
    /// The message's `age` is above the policy's `limit`.
    #[error("the message is {} old; the limit is {}", Span(*age), Span(*limit))]
    Stale { age: Duration, limit: Duration },
    /// The sender's own expiry time passed this long `ago`.
    #[error("the message expired {} ago", Span(*ago))]
    Expired { ago: Duration },
    /// A message of this `age` is fresh only by its expiry time, which cannot outlast the
    /// certificate's `end`.
    #[error("the message is {} old, and its certificate ended at {end}", Span(*age))]
    OutlivedCertificate { age: Duration, end: Time },
    /// The record of what this sender has sent may have been dropped for lack of room.
    #[error("a replay cannot be excluded: {} was full", FullStore::Histories)]
    HistoryDropped,
    /// Messages of this sender up to `horizon` are no longer remembered, so this may be one of
    /// them.
    #[error("the message is no newer than {horizon}, where the sender's replay history ends")]
    BehindHistory { horizon: Time },
    /// The generation time is further `ahead` of the receiver's clock than the policy's `limit`.
    #[error("the message is {} ahead of the clock; the limit is {}", Span(*ahead), Span(*limit))]
    Future { ahead: Duration, limit: Duration },
    /// The message was accepted before on the same channel.
    #[error("the same signed data from this signer was already accepted")]
    Replay,
    /// The message would be valid with this warning, and the policy is strict.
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
            Self::NotPermitted { .. }
            | Self::PsidMismatch { .. }
            | Self::ForeignMessage { .. }
            | Self::ContentNotPermitted { .. } => Verdict::NotPermitted,
            Self::OutsideRegion { .. } | Self::SenderOutsideRegion { .. } => Verdict::OutsideRegion,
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
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum CertificateFault {
    /// Its type, its key and its signature do not go together.
    #[error(
        "is neither explicit, with a key and a signature, nor implicit, with a reconstruction value alone"
    )]
    WrongForm,
    /// Its key is not on the curve, or gives only an x coordinate.
    #[error("has a key that is not a whole point of its curve")]
    InvalidKey,
    /// Its hash or its signature's curve does not match its issuer's key.
    #[error("names a hash or curve that is not its issuer's")]
    WrongAlgorithm,
    /// It was changed, or its issuer did not sign it.
    #[error("has a signature that does not verify under its issuer's key")]
    BadSignature,
    /// Its application permissions list `psid` more than once.
    #[error("has PSID {psid} twice")]
    PsidTwice { psid: u32 },
    /// Two of its groups of permissions both stand for all applications.
    #[error("has more than one group of permissions for all PSIDs")]
    AllTwice,
    /// Its issuer has a `minChainLength` of 0 or less.
    #[error("comes from a certificate whose least chain length is below 1")]
    NoChainLength,
    /// Its range of permission bits for `psid` is ill formed.
    #[error("has a range for PSID {psid} whose value and mask differ in length")]
    UnevenMask { psid: u32 },
    /// Its region encloses no area that can be tested.
    #[error("has a region that is empty, inverted, crosses itself or has an unknown corner")]
    InvalidRegion,
    /// Its `own` assurance level is above that of the nearest `issuer` that has one.
    #[error("claims assurance {own:#04x}, above the {issuer:#04x} of its issuer")]
    ExceedsAssurance { own: u8, issuer: u8 },
    /// Its issuer has no `certIssuePermissions`.
    #[error("comes from a certificate that may not issue any")]
    IssuerMayNotIssue,
    /// Its `own` validity starts before that of its `issuer`, or ends after it.
    #[error("is valid from {} to {}, which is not within its issuer's {} to {}", own.start, own.end, issuer.start, issuer.end)]
    ExceedsValidity { own: Validity, issuer: Validity },
    /// Part of its region lies outside the nearest comparable region above it.
    #[error("has a region that is not within its issuer's")]
    ExceedsRegion,
    /// The `authority` above it has no permission to issue for `psid`.
    #[error("has PSID {psid}, which {authority} may not grant")]
    PsidNotGranted { psid: u32, authority: HashedId8 },
    /// It may issue or request for every application, and the `authority` above it may not.
    #[error("covers all PSIDs, which {authority} may not grant")]
    AllNotGranted { authority: HashedId8 },
    /// Its service-specific permissions for `psid` are outside the range of the `authority` above
    /// it.
    #[error("has an SSP for PSID {psid} that {authority} may not grant")]
    SspNotGranted { psid: u32, authority: HashedId8 },
    /// The `authority` grants `psid`, but not to an application's certificate at this `depth` below
    /// it.
    #[error(
        "lies {depth} below {authority}, which allows no such chain or end entity for PSID {psid}"
    )]
    WrongDepth { psid: u32, authority: HashedId8, depth: u8 },
}
