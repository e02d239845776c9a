//! What is issued, in each region.

use std::time::Duration;

use wayseal::ec::Curve;
use wayseal::wire::Ssp;
use wayseal::{Time, psid};

use crate::{Error, Kind, Result};

const WEEK_SECONDS: u32 = 7 * 24 * 3600;
/// A week, and an hour of overlap with the next.
pub(crate) const LIFETIME: Duration = Duration::from_secs(169 * 3600);
pub(crate) const LINKAGE_SERIES: u16 = 1;
pub(crate) const HASH_SERIES: u16 = 3;

/// The region whose formats a PKI follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Implicit certificates on P-256, revoked by IEEE 1609.2 CRLs.
    Us,
    /// Explicit tickets on P-256, revoked by an ETSI CRL.
    Eu,
    /// The same on brainpoolP256r1.
    EuBrainpool,
}

impl Profile {
    pub(crate) fn curve(self) -> Curve {
        if self == Self::EuBrainpool { Curve::BrainpoolP256r1 } else { Curve::NistP256 }
    }

    /// The name in stores and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Us => "us",
            Self::Eu => "eu",
            Self::EuBrainpool => "eu-brainpool",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        [Self::Us, Self::Eu, Self::EuBrainpool]
            .into_iter()
            .find(|it| it.name() == name)
            .ok_or(Error::Invalid("an unknown profile"))
    }

    /// The PSIDs of a kind of certificate. The first is its usual one.
    pub fn psids(self, kind: Kind) -> &'static [u32] {
        match (self, kind) {
            (Self::Us, Kind::Pseudonym) => &[32, 38],
            (Self::Us, Kind::Application) => &[130, 131, 135, 2_113_687],
            (_, Kind::Pseudonym) => &[36, 37],
            (_, Kind::Application) => &[137, 138, 139, 37],
        }
    }
}

/// A DENM needs a bit for its cause, so a certificate gets every bit of version 1.
pub(crate) fn ssp_for(psid: u32) -> Option<Ssp<'static>> {
    (psid == psid::DENM).then_some(Ssp::Bitmap(&[1, 0xff, 0xff, 0xff]))
}

/// The number `i` of the week that holds `time`. Weeks count from the epoch of IEEE 1609.2.
pub fn week_of(time: Time) -> Result<u16> {
    time.to_time32()
        .map(|seconds| (seconds / WEEK_SECONDS) as u16)
        .ok_or(Error::Invalid("a time must lie between 2004 and 2140"))
}

pub(crate) fn week_start(i: u16) -> Time {
    Time::from_time32(u32::from(i).saturating_mul(WEEK_SECONDS))
}

/// The earliest week whose certificates can sign a message that is fresh at `now`. A week's
/// certificates overlap the next by an hour, and a second hour covers the age of a message.
pub(crate) fn earliest_week_in_use(now: Time) -> Result<u16> {
    week_of(now - Duration::from_secs(2 * 3600))
}
