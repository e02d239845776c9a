//! Ring-signed traffic from vehicles that fetch their lists from roadside units.

use wayseal::ec::rand_core::CryptoRng;
use wayseal::{HashedId8, Time, Verdict};
use wayseal_capture::{Network, RING_PSID};
use wayseal_pairing::file::Stored;
use wayseal_pairing::ring::{
    Answer, Profile, Request, RevocationList, Roadside, Vehicle, VehicleKeys,
};
use wayseal_pairing::{Curve, Name};
use wayseal_schemes::Error;
use wayseal_schemes::ring::TrcStore;

use crate::motion::{Motion, motion};
use crate::schedule::{self, STALE_AGE};
use crate::{Fault, Frame, Scenario, name, payload};

/// One stands on each quarter of the roads.
const UNITS: [&str; 4] = ["east", "south", "west", "north"];
/// No vehicle reaches the next unit sooner.
const SECONDS_BETWEEN_UNITS: u32 = 8;
/// Well before a ring expires.
const GATHERING_INTERVAL: u64 = 1_800_000_000;

/// How the vehicles sign.
#[derive(Clone, Copy, Debug)]
pub struct Rings {
    /// The kind of signature.
    pub profile: Profile,
    /// Each ring's size, if there are that many vehicles.
    pub size: usize,
}

struct Car<C: Curve> {
    vehicle: Vehicle<C, VehicleKeys<C>>,
    unit: usize,
    /// The MAC address and the BSM's id, which change with the ring and tell nothing of the pid.
    station: HashedId8,
}

struct Road<'a, C: Curve> {
    trc: &'a TrcStore<C>,
    rings: Rings,
    start: Time,
    cars: Vec<Car<C>>,
    honest: usize,
    units: Vec<(Name, Roadside<C>)>,
    revoked: RevocationList,
    next_gathering: u64,
}

fn micros(time: Time) -> u64 {
    time.to_unix_micros().max(0) as u64
}

fn unit_near(motion: &Motion) -> usize {
    (motion.heading_degrees / 90.0) as usize % UNITS.len()
}

impl<C: Curve> Road<'_, C> {
    fn motion(&self, car: usize, time: Time) -> Motion {
        motion(wayseal_pki::Profile::Us, car, time.since(self.start).as_secs_f64())
    }

    fn ask(
        &mut self,
        car: usize,
        unit: usize,
        now: u64,
        rng: &mut dyn CryptoRng,
    ) -> Result<Answer<C>, Error> {
        let (name, unit) = &mut self.units[unit];
        let request =
            Request::from_file(&self.cars[car].vehicle.request(name, now, rng)?.to_file())?;
        Ok(Answer::from_file(&unit.answer(&request, &self.revoked, now, rng)?.to_file())?)
    }

    /// Whether the car drew a ring. It keeps its old one if too few others are on the list, or
    /// none came after it.
    fn visit(
        &mut self,
        car: usize,
        unit: usize,
        now: u64,
        rng: &mut dyn CryptoRng,
    ) -> Result<bool, Error> {
        let answer = self.ask(car, unit, now, rng)?;
        let size = self.rings.size.min(self.honest);
        match self.cars[car].vehicle.accept(&answer, size..=size, now, rng) {
            Ok(()) => self.cars[car].station = HashedId8(rng.next_u64().to_be_bytes()),
            Err(wayseal_pairing::Error::NoRing(_)) => return Ok(false),
            Err(other) => return Err(other.into()),
        }
        Ok(true)
    }

    /// All honest cars pass the first unit twice: to get on its list, and then to fetch that. Then
    /// each gets on the list of the unit that it is near.
    fn gather(&mut self, now: u64, rng: &mut dyn CryptoRng) -> Result<(), Error> {
        (0..self.honest).try_for_each(|car| self.ask(car, 0, now, rng).map(drop))?;
        let mut served = Vec::new();
        let mut newest = None;
        for car in 0..self.honest {
            if self.visit(car, 0, now, rng)? { served.push(car) } else { newest = Some(car) }
        }
        // The list's newest member waits for a served car to join under its next pid.
        if let (Some(newest), Some(&other)) = (newest, served.first()) {
            self.ask(other, 0, now, rng)?;
            self.visit(newest, 0, now, rng)?;
            // The car that will be revoked comes last, so that no honest ring holds its pid.
            if self.next_gathering == 0 && self.honest < self.cars.len() {
                self.ask(self.honest, 0, now, rng)?;
                self.ask(newest, 0, now, rng)?;
                self.visit(self.honest, 0, now, rng)?;
            }
        }
        (0..self.honest)
            .try_for_each(|car| self.ask(car, self.cars[car].unit, now, rng).map(drop))?;
        let epochs = self.trc.parameters().epoch_length();
        self.next_gathering = epochs.end_of(epochs.epoch_at(now)).min(now + GATHERING_INTERVAL);
        Ok(())
    }

    fn frame(
        &mut self,
        car: usize,
        time: Time,
        verdict: Verdict,
        rng: &mut dyn CryptoRng,
    ) -> Result<Frame, Error> {
        let now = micros(time);
        let motion = self.motion(car, time);
        if now >= self.next_gathering {
            self.gather(now, rng)?;
        }
        let unit = unit_near(&motion);
        // It gets on a unit's list as it comes, and draws as it leaves, so as not to be the newest member.
        let left = std::mem::replace(&mut self.cars[car].unit, unit);
        if car < self.honest && left != unit {
            self.visit(car, left, now, rng)?;
            self.ask(car, unit, now, rng)?;
        }
        let Car { vehicle, station, .. } = &self.cars[car];
        let tick = time.since(self.start).as_millis() as u64 / 100;
        let dated = if verdict == Verdict::Stale { micros(time - STALE_AGE) } else { now };
        let mut spdu = match vehicle.sign(
            self.rings.profile,
            &payload::bsm(&motion, time, *station, tick),
            dated,
            rng,
        ) {
            // The fault needs a ring from another epoch, or one that a revoked car cannot renew.
            Err(_) if matches!(verdict, Verdict::Stale | Verdict::Revoked) => {
                return self.frame(car % self.honest, time, Verdict::BadSignature, rng);
            }
            other => other?,
        };
        if let (Verdict::BadSignature, Some(last)) = (verdict, spdu.last_mut()) {
            *last ^= 1;
        }
        let address = station.mac_address();
        let network = Network::Wsmp(RING_PSID);
        Ok(Frame { verdict, ..Frame::valid(time, address, network, spdu, name(car)) })
    }
}

/// Enrols at least two vehicles with `trc`, writes its revocation list, and hands `output` each
/// frame in order. With faults and three or more, the last is revoked before the first frame.
pub fn run<C: Curve>(
    trc: &TrcStore<C>,
    scenario: &Scenario,
    rings: Rings,
    rng: &mut dyn CryptoRng,
    mut output: impl FnMut(&Frame) -> std::io::Result<()>,
) -> Result<(), Error> {
    let start = micros(scenario.start);
    let length = trc.parameters().epoch_length();
    let end = micros(scenario.end());
    let epochs = length.epoch_at(start)..length.epoch_at(end).saturating_add(1);
    let count = 4 + scenario.seconds / SECONDS_BETWEEN_UNITS + scenario.seconds / 1000;
    let all = scenario.vehicles as usize;
    let mut kinds = vec![Fault::BadSignature, Fault::Replay, Fault::Stale];
    let honest = all - usize::from(scenario.faults > 0.0 && all > 2);
    let cars = Vec::new();
    let units = Vec::new();
    let revoked = RevocationList::unchecked();
    let mut road =
        Road { trc, rings, start: scenario.start, cars, honest, units, revoked, next_gathering: 0 };
    for car in 0..all {
        let vehicle = Vehicle::new(trc.issue(&name(car), epochs.clone(), count, rng)?);
        road.cars.push(Car {
            vehicle,
            unit: unit_near(&road.motion(car, scenario.start)),
            station: HashedId8([0; 8]),
        });
    }
    for name in UNITS {
        let name = name.parse()?;
        let unit = Roadside::new(trc.issue_roadside(&name, epochs.clone())?);
        road.units.push((name, unit));
    }
    let scenario = &scenario.ready();
    let start = micros(scenario.start);
    road.start = scenario.start;
    road.gather(start, rng)?;
    if honest < all {
        trc.revoke(&name(honest))?;
        kinds.push(Fault::Revoked);
    }
    road.revoked = trc.publish(start)?.verify(trc.parameters())?;
    schedule::drive(scenario, honest, &kinds, rng, &mut output, |car, time, fault, rng| {
        let frame = road.frame(car, time, fault.map_or(Verdict::Valid, Fault::verdict), rng)?;
        Ok(vec![Frame { fault, ..frame }])
    })
}
