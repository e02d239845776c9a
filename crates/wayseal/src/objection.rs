//! All that speaks against a message, whichever check decided its verdict.

use crate::Reason;

/// A check that a message fails, and that can be made without trusting its signer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
#[non_exhaustive]
pub enum Objection {
    /// It was generated outside its certificate's validity.
    OutsideValidity,
    /// Its certificate lacks its PSID.
    PsidNotPermitted,
    /// Its WSMP header names another PSID.
    PsidMismatch,
    /// Its PSID does not carry its type of message.
    ForeignMessage,
    /// Its content needs an SSP bit that its certificate lacks.
    ContentNotPermitted,
    /// The location in its header lies outside a region of its chain.
    HeaderOutsideRegion,
    /// The sender's position in its payload does.
    SenderOutsideRegion,
    /// It is too old, or has expired.
    Stale,
    /// It is too far ahead of the clock.
    Future,
    /// The same signed data was already accepted, and its kind is not repeated on purpose.
    Replay,
}

impl Objection {
    fn of(reason: Reason) -> Option<Self> {
        Some(match reason {
            Reason::OutsideValidity { .. } => Self::OutsideValidity,
            Reason::NotPermitted { .. } => Self::PsidNotPermitted,
            Reason::PsidMismatch { .. } => Self::PsidMismatch,
            Reason::ForeignMessage { .. } => Self::ForeignMessage,
            Reason::ContentNotPermitted { .. } => Self::ContentNotPermitted,
            Reason::OutsideRegion { .. } => Self::HeaderOutsideRegion,
            Reason::SenderOutsideRegion { .. } => Self::SenderOutsideRegion,
            Reason::Stale { .. } | Reason::Expired { .. } | Reason::OutlivedCertificate { .. } => {
                Self::Stale
            }
            Reason::Future { .. } => Self::Future,
            Reason::Replay => Self::Replay,
            _ => return None,
        })
    }
}

/// A set of objections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Objections(u16);

impl Objections {
    pub(crate) fn add(&mut self, reason: Reason) {
        self.0 |= Objection::of(reason).map_or(0, |objection| 1 << objection as u16);
    }

    /// Each objection of the set.
    pub fn iter(self) -> impl Iterator<Item = Objection> {
        let all = if self.0 == 0 { &[] } else { <Objection as strum::VariantArray>::VARIANTS };
        all.iter().copied().filter(move |&objection| self.0 >> objection as u16 & 1 == 1)
    }
}
