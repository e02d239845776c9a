//! What can be chosen about certificates.

use std::time::Duration;

use wayseal::issue::Area;
use wayseal::wire::{PsidSsp, Ssp};

use crate::{Kind, Profile, fingerprint};

/// An application that a certificate permits, with its SSP.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permit {
    /// The application.
    pub psid: u32,
    pub(crate) ssp: Option<Vec<u8>>,
    pub(crate) is_bitmap: bool,
}

impl Permit {
    /// Without an SSP.
    pub fn new(psid: u32) -> Self {
        Self { psid, ssp: None, is_bitmap: false }
    }

    /// With the kind of SSP that Europe uses.
    pub fn bitmap(psid: u32, ssp: &[u8]) -> Self {
        Self { psid, ssp: Some(ssp.into()), is_bitmap: true }
    }

    /// With the kind of SSP that the US mostly uses.
    pub fn opaque(psid: u32, ssp: &[u8]) -> Self {
        Self { psid, ssp: Some(ssp.into()), is_bitmap: false }
    }

    /// As a certificate holds it.
    pub fn as_wire(&self) -> PsidSsp<'_> {
        let kind = if self.is_bitmap { Ssp::Bitmap } else { Ssp::Opaque };
        PsidSsp { psid: self.psid, ssp: self.ssp.as_deref().map(kind) }
    }

    /// Whether a device that is limited to this may have `asked`. Without an SSP there is no limit.
    pub(crate) fn covers(&self, asked: &Self) -> bool {
        let ssp_fits = match (self.as_wire().ssp, asked.as_wire().ssp) {
            (None, _) => true,
            (Some(Ssp::Bitmap(limit)), Some(Ssp::Bitmap(bits))) => {
                let has_same_version = limit.len() == bits.len() && limit.first() == bits.first();
                has_same_version && limit.iter().zip(bits).all(|(limit, bits)| bits & !limit == 0)
            }
            (limit, asked) => limit == asked,
        };
        self.psid == asked.psid && ssp_fits
    }
}

/// What is chosen about certificates. The profile decides the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terms {
    /// What they permit. If it is empty, they permit [the usual](Profile::permits).
    pub permits: Vec<Permit>,
    /// Where they are valid. Without one, that is everywhere.
    pub region: Option<Area>,
    /// With one, they start at the time that is ordered, and not with its week.
    pub lifetime: Option<Duration>,
    /// How many there are for each week. The usual number is 20, or 1 for a roadside unit.
    pub count: Option<u8>,
}

impl Terms {
    /// With the profile's permits and count, where none are chosen.
    pub fn completed(&self, profile: Profile, kind: Kind) -> Self {
        let permits =
            if self.permits.is_empty() { profile.permits(kind) } else { self.permits.clone() };
        Self { permits, count: self.count.or(Some(kind.usual_count())), ..self.clone() }
    }

    /// Differs for any two terms that give a certificate other permissions or another region.
    pub(crate) fn fingerprint(&self) -> [u8; 32] {
        let region = fingerprint(&[self.region.as_ref().map_or(&[], Area::as_bytes)]);
        self.permits.iter().fold(region, |before, it| {
            let form = [it.ssp.is_some().into(), it.is_bitmap.into()];
            let ssp = it.ssp.as_deref().unwrap_or_default();
            fingerprint(&[&before, &it.psid.to_be_bytes(), &form, ssp])
        })
    }
}
