//! The stations that a roadside or a fault needs, besides the ordinary vehicles.

use std::time::Duration;

use wayseal::ec::SecretKey;
use wayseal::ec::rand_core::CryptoRng;
use wayseal::issue::{Area, CertificateDraft};
use wayseal::wire::{CertificateId, Position};
use wayseal::{Time, psid};
use wayseal_pki::{Error, Held, Kind, Order, Permit, Pki, Profile, Role, Settings, Wallet};

use crate::{Fault, Scenario};

const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Part {
    Roadside,
    /// Two certificates that are valid well before and after the traffic.
    Spare,
    /// It never shows its certificate.
    Silent,
    /// It belongs to another PKI.
    Stranger,
    /// Its certificate outlasts its issuer's.
    Overreaching,
    Expired,
    /// Its region is far away.
    Confined,
    /// It may send a DENM, but for no cause.
    Restricted,
}

impl Part {
    pub(crate) fn for_fault(fault: Fault) -> Option<Self> {
        Some(match fault {
            Fault::UnknownSigner => Self::Silent,
            Fault::UnknownIssuer => Self::Stranger,
            Fault::BadCertificate => Self::Overreaching,
            Fault::OutsideValidity => Self::Expired,
            Fault::OutsideRegion | Fault::PositionOutsideRegion | Fault::LocationOutsideRegion => {
                Self::Confined
            }
            Fault::ExceedsSsp => Self::Restricted,
            Fault::IdOutlivesPseudonym | Fault::Stale | Fault::Future => Self::Spare,
            _ => return None,
        })
    }

    pub(crate) fn name(self, scenario: &Scenario) -> String {
        format!("{}{}", scenario.name_prefix, <&str>::from(self))
    }

    fn provision(
        self,
        pki: &Pki,
        scenario: &Scenario,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<Held>, Error> {
        let profile = pki.profile();
        let mut order = Order::new(Kind::Pseudonym, scenario.start - HOUR, 1);
        order.terms.lifetime =
            Some(HOUR * (scenario.end().since(order.from).as_secs() / 3600 + 2) as u32);
        order.terms.count = Some(1);
        let mut foreign = None;
        match self {
            Self::Roadside => order.kind = Kind::Application,
            Self::Spare => order.terms.count = Some(2),
            Self::Silent => {}
            Self::Stranger => {
                foreign =
                    Some(Pki::create(None, false, &Settings::new(profile, scenario.start), rng)?)
            }
            Self::Overreaching => return overreaching(pki, order.from, rng).map(|held| vec![held]),
            Self::Expired => order.terms.lifetime = Some(HOUR / 2),
            Self::Confined => {
                order.terms.region = Area::circle(Position { latitude: 0, longitude: 0 }, 1000);
                order.terms.permits = profile.permits(Kind::Pseudonym);
                order.terms.permits.extend(profile.permits(Kind::Application).into_iter().take(1));
            }
            Self::Restricted => {
                order.terms.permits = vec![Permit::bitmap(psid::DENM, &[1, 0, 0, 0])]
            }
        }
        let pki = foreign.as_ref().unwrap_or(pki);
        let wallet = [Wallet::create(None, false, &self.name(scenario), pki, rng)?];
        pki.provision(&wallet, &order, rng)?;
        wallet[0].held()
    }
}

/// The authority itself would refuse to issue this.
fn overreaching(pki: &Pki, start: Time, rng: &mut dyn CryptoRng) -> Result<Held, Error> {
    const SIXTY_YEARS: Duration = Duration::from_secs(60 * 31_556_952);
    let issuer = pki.authority(Role::Issuer)?;
    let key = SecretKey::generate(pki.profile().curve(), rng);
    let permits = pki.profile().permits(Kind::Pseudonym);
    let permissions = Vec::from_iter(permits.iter().map(Permit::as_wire));
    let start = Time::from_time32(start.to_time32().unwrap_or_default());
    let subject = if pki.profile() == Profile::Us {
        CertificateId::Binary(b"too long")
    } else {
        CertificateId::None
    };
    let mut draft = CertificateDraft::new(subject, start, SIXTY_YEARS);
    draft.app_permissions = &permissions;
    Ok(Held::new(draft.explicit(&key.public_key(), &issuer.credential()?, rng)?, key, None))
}

pub(crate) struct Cast(Vec<(Part, Vec<Held>)>);

impl Cast {
    /// Only the parts that the scenario needs.
    pub(crate) fn provision(
        pki: &Pki,
        scenario: &Scenario,
        faults: &[Fault],
        rng: &mut dyn CryptoRng,
    ) -> Result<Self, Error> {
        let mut cast = Vec::<(Part, _)>::new();
        let parts = faults.iter().copied().filter_map(Part::for_fault);
        for part in parts.chain(scenario.has_roadside.then_some(Part::Roadside)) {
            if !cast.iter().any(|(cast, _)| *cast == part) {
                cast.push((part, part.provision(pki, scenario, rng)?));
            }
        }
        Ok(Self(cast))
    }

    pub(crate) fn held(&self, part: Part, index: usize) -> Result<&Held, Error> {
        let found =
            self.0.iter().find(|(cast, _)| *cast == part).and_then(|(_, all)| all.get(index));
        found.ok_or(Error::Invalid("the simulation lacks a station"))
    }
}
