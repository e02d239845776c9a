//! What can be planted in a frame, and what a receiver should then say.

use wayseal::Verdict;

/// Each has the name of the verdict or the finding that it causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Fault {
    #[strum(serialize = "not_v2x")]
    NotV2x,
    Unsigned,
    Encrypted,
    Malformed,
    Unsupported,
    UnknownSigner,
    BadSignature,
    UnknownIssuer,
    BadCertificate,
    Revoked,
    OutsideValidity,
    NotPermitted,
    OutsideRegion,
    Stale,
    Future,
    Copy,
    Replay,
    WrongMessageType,
    WrongWsmpPsid,
    PsidNotInCertificate,
    ExceedsSsp,
    PositionOutsideRegion,
    LocationOutsideRegion,
    WrongHeader,
    SpeedTooHigh,
    AccelerationTooHigh,
    IdOutlivesPseudonym,
}

impl Fault {
    /// Every fault.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// Such as `bad_signature`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The verdict of a frame that has it.
    pub fn verdict(self) -> Verdict {
        let name = self.findings().first().map_or(self.name(), |it| it.name());
        Verdict::ALL.iter().copied().find(|it| it.name() == name).unwrap_or(Verdict::Valid)
    }

    /// The findings of a frame that has it. One that is a verdict too comes first.
    pub fn findings(self) -> &'static [Self] {
        use Fault::*;
        match self {
            OutsideValidity => &[OutsideValidity],
            Stale => &[Stale],
            Future => &[Future],
            Replay => &[Replay],
            NotPermitted | PsidNotInCertificate => &[NotPermitted, PsidNotInCertificate],
            WrongMessageType => &[NotPermitted, WrongMessageType],
            WrongWsmpPsid => &[NotPermitted, WrongWsmpPsid],
            ExceedsSsp => &[NotPermitted, ExceedsSsp],
            OutsideRegion | PositionOutsideRegion => &[OutsideRegion, PositionOutsideRegion],
            LocationOutsideRegion => &[OutsideRegion, LocationOutsideRegion],
            WrongHeader => &[WrongHeader],
            SpeedTooHigh => &[SpeedTooHigh],
            AccelerationTooHigh => &[AccelerationTooHigh],
            IdOutlivesPseudonym => &[IdOutlivesPseudonym],
            _ => &[],
        }
    }

    /// Whether it lies in the framing, which a bare SPDU does not have.
    pub fn needs_framing(self) -> bool {
        matches!(self, Self::NotV2x | Self::Copy | Self::WrongWsmpPsid)
    }
}
