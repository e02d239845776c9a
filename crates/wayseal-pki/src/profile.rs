//! What is issued, in each region.

use std::time::Duration;

use wayseal::ec::Curve;
use wayseal::psid;
use wayseal::wire::Certificate;

use crate::calendar::{OVERLAP, WEEK};
use crate::{Error, Kind, Permit, Result};

/// The applications that a European authorization authority may grant.
pub(crate) const ETSI_PSIDS: &[u32] =
    &[36, 37, 137, 138, 139, 140, 141, 637, 638, 639, 540_801, 540_802];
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
    /// The one whose units would use `certificate`, whose key is on `curve`.
    pub fn of(certificate: &Certificate, curve: Curve) -> Self {
        let is_etsi = |psid| ETSI_PSIDS.contains(&psid) || psid == psid::TRUST_LIST;
        if curve == Curve::BrainpoolP256r1 {
            Self::EuBrainpool
        } else if certificate.app_permissions().iter().any(|it| is_etsi(it.psid)) {
            Self::Eu
        } else {
            Self::Us
        }
    }

    /// How long a week's certificates last.
    pub fn lifetime(self) -> Duration {
        if self == Self::Us { WEEK + OVERLAP } else { WEEK }
    }

    /// The curve of its keys.
    pub fn curve(self) -> Curve {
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

    /// What a kind of certificate permits, unless something else is chosen.
    pub fn permits(self, kind: Kind) -> Vec<Permit> {
        let permit = |&psid: &u32| match psid {
            // No special vehicle.
            psid::CAM => Permit::bitmap(psid, &[1, 0, 0]),
            // Every cause, and all that version 1 of the roadside's SSPs can permit.
            psid::DENM => Permit::bitmap(psid, &[1, 0xff, 0xff, 0xff]),
            psid::SPATEM => Permit::bitmap(psid, &[1, 0xe0]),
            138 => Permit::bitmap(psid, &[1, 0xc0]),
            139 => Permit::bitmap(psid, &[1, 0, 0, 0, 0xff, 0xf8]),
            _ => Permit::new(psid),
        };
        self.psids(kind).iter().map(permit).collect()
    }

    /// The PSIDs that a registered device may ask for, unless others are chosen for it.
    pub(crate) fn askable_psids(self, kind: Kind) -> &'static [u32] {
        match (self, kind) {
            (Self::Us, Kind::Pseudonym) => &[32, 38, 39, 2_113_686],
            (Self::Us, Kind::Application) => {
                &[38, 128, 129, 130, 131, 135, 144, 2_113_685, 2_113_687]
            }
            (_, Kind::Pseudonym) => &[36, 37, 140, 141, 638, 639],
            (_, Kind::Application) => &[36, 37, 137, 138, 139, 141, 637, 639, 540_801, 540_802],
        }
    }
}
