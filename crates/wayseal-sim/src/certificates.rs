//! IEEE 1609.2 traffic under pseudonym certificates.

use wayseal::ec::SecretKey;
use wayseal::ec::rand_core::CryptoRng;
use wayseal::{Credential, HashedId8, Outgoing, Sender, Time};
use wayseal_pki::{Error, Held, Kind, Order, Pki, Profile, Wallet};

use crate::cast::{Cast, Part};
use crate::motion::{Motion, motion};
use crate::payload::Intersection;
use crate::planting::{Scene, forwarded_by};
use crate::schedule::{self, RATE_HZ};
use crate::{Fault, Frame, Scenario, name};

struct Fleet<'c> {
    profile: Profile,
    scenario: &'c Scenario,
    senders: Vec<Sender<'c, &'c SecretKey>>,
    cast: Cast,
    /// The first tick in which the roadside unit has not sent yet.
    roadside_tick: u64,
}

impl Fleet<'_> {
    fn scene<'a>(
        &self,
        name: &'a str,
        credential: &'a Credential<&SecretKey>,
        vehicle: usize,
        time: Time,
    ) -> Scene<'a> {
        let elapsed = time.since(self.scenario.start);
        Scene {
            profile: self.profile,
            name,
            credential,
            station: credential.certificate().id(),
            motion: motion(self.profile, vehicle, elapsed.as_secs_f64()),
            time,
            tick: elapsed.as_millis() as u64 / 100,
        }
    }

    /// SPaT in every tick, and the others once a second.
    fn roadside(&mut self, time: Time, rng: &mut dyn CryptoRng) -> Result<Vec<Frame>, Error> {
        let tick = time.since(self.scenario.start).as_millis() as u64 / 100;
        if !self.scenario.has_roadside || tick < self.roadside_tick {
            return Ok(Vec::new());
        }
        let is_new_second = self.roadside_tick.div_ceil(RATE_HZ) <= tick / RATE_HZ;
        self.roadside_tick = tick + 1;
        let name = Part::Roadside.name(self.scenario);
        let credential = self.cast.held(Part::Roadside, 0)?.credential()?;
        let motion = Motion { metres_per_second: 0.0, ..motion(self.profile, 0, 0.0) };
        let scene = Scene { motion, ..self.scene(&name, &credential, 0, time) };
        let mut messages = vec![scene.intersection(Intersection::Signals)];
        if is_new_second {
            messages.push(scene.intersection(Intersection::Map));
            messages.extend((self.profile != Profile::Us).then(|| scene.denm()));
        }
        messages.iter().map(|it| scene.sign(it, None, rng)).collect()
    }

    /// What one vehicle's turn brings. Two faults need a sound frame before their own.
    fn turn(
        &mut self,
        vehicle: usize,
        time: Time,
        fault: Option<Fault>,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<Frame>, Error> {
        let psid = self.profile.psids(Kind::Pseudonym)[0];
        let name = format!("{}{}", self.scenario.name_prefix, name(vehicle));
        let credential = self.senders[vehicle].credential_for(psid, time, rng)?;
        let scene = self.scene(&name, credential, vehicle, time);
        let Some(fault) = fault.filter(|&it| it != Fault::Copy) else {
            let message = scene.awareness();
            let room = &mut [0; 1024];
            let sent = self.senders[vehicle].sign(
                &Outgoing::new(psid, &message.payload, time),
                rng,
                room,
            )?;
            let frame = |network| scene.frame(network, sent.spdu.to_vec());
            return Ok(match fault {
                None => vec![frame(message.network)],
                copy => vec![frame(forwarded_by(1)), frame(forwarded_by(2)).with(copy)],
            });
        };
        // At the edge of a week, a vehicle's own certificate does not cover a planted time.
        let is_covered =
            credential.certificate().validity().contains(scene.claimed_time(Some(fault)));
        let is_own = matches!(fault, Fault::Stale | Fault::Future) && is_covered;
        let Some(part) = Part::for_fault(fault).filter(|_| !is_own) else {
            return Ok(vec![scene.plant(fault, rng)?]);
        };
        let name = part.name(self.scenario);
        let credential = self.cast.held(part, 0)?.credential()?;
        let mut scene = self.scene(&name, &credential, vehicle, time);
        if fault != Fault::IdOutlivesPseudonym {
            return Ok(vec![scene.plant(fault, rng)?]);
        }
        scene.station = HashedId8(rng.next_u64().to_be_bytes());
        let next = self.cast.held(part, 1)?.credential()?;
        Ok(vec![
            scene.sign(&scene.awareness(), None, rng)?,
            Scene { credential: &next, ..scene }.plant(fault, rng)?,
        ])
    }
}

fn provision(
    pki: &Pki,
    scenario: &Scenario,
    vehicles: usize,
    rng: &mut dyn CryptoRng,
) -> Result<Vec<Vec<Held>>, Error> {
    /// Vehicles whose requests are shuffled together.
    const TOGETHER: usize = 64;
    let weeks =
        pki.calendar().week_of(scenario.end())? - pki.calendar().week_of(scenario.start)? + 1;
    let order = Order::new(Kind::Pseudonym, scenario.start, weeks);
    let mut held = Vec::new();
    for first in (0..vehicles).step_by(TOGETHER) {
        let names = (first..vehicles)
            .take(TOGETHER)
            .map(|it| format!("{}{}", scenario.name_prefix, name(it)));
        let wallets = names.map(|name| Wallet::create(None, false, &name, pki, rng));
        let wallets = wallets.collect::<Result<Vec<_>, _>>()?;
        pki.provision(&wallets, &order, rng)?;
        held.extend(wallets.iter().map(Wallet::held).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(held)
}

/// The faults that take turns, and how many vehicles are not revoked.
fn plan(profile: Profile, scenario: &Scenario) -> (Vec<Fault>, usize) {
    let vehicles = scenario.vehicles as usize;
    let usual = [Fault::BadSignature, Fault::Replay, Fault::Stale];
    if !scenario.chosen.is_empty() || scenario.faults == 0.0 {
        (scenario.chosen.clone(), vehicles)
    } else if profile == Profile::Us && vehicles > 1 {
        ([&usual[..], &[Fault::Revoked]].concat(), vehicles - 1)
    } else {
        (usual.into(), vehicles)
    }
}

/// Enrols the stations in `pki`, and hands `output` each frame in order.
///
/// A revoked vehicle is revoked beforehand, and is heard only in the frames of that fault. With the
/// usual faults, the US profile has one if there are at least two vehicles, and it is the last.
pub fn run(
    pki: &Pki,
    scenario: &Scenario,
    rng: &mut dyn CryptoRng,
    mut output: impl FnMut(&Frame) -> std::io::Result<()>,
) -> Result<(), Error> {
    let (faults, honest) = plan(pki.profile(), scenario);
    let has_revoked = faults.contains(&Fault::Revoked);
    let (held, cast) = pki.atomically(|| {
        let held = provision(pki, scenario, honest + usize::from(has_revoked), rng)?;
        if has_revoked {
            pki.revoke_vehicle(
                &format!("{}{}", scenario.name_prefix, name(honest)),
                scenario.start,
                rng,
            )?;
        }
        Cast::provision(pki, scenario, &faults, rng).map(|cast| (held, cast))
    })?;
    let scenario = &scenario.ready();
    let credentials = held
        .iter()
        .map(|held| held.iter().map(Held::credential).collect())
        .collect::<Result<Vec<Vec<_>>, _>>()?;
    let senders = credentials.iter().map(|credentials| Sender::new(credentials, &[])).collect();
    let mut fleet = Fleet { profile: pki.profile(), scenario, senders, cast, roadside_tick: 0 };
    schedule::drive(scenario, honest, &faults, rng, &mut output, |vehicle, time, fault, rng| {
        let mut frames = fleet.roadside(time, rng)?;
        frames.extend(fleet.turn(vehicle, time, fault, rng)?);
        Ok(frames)
    })
}
