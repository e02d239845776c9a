//! Traffic from moving vehicles under real authorities and senders, with planted faults.
//!
//! Each frame's verdict follows from what was planted. No verifier is asked.
#![forbid(unsafe_code)]

mod payload;

use std::f64::consts::TAU;
use std::time::Duration;

use wayseal::ec::SecretKey;
use wayseal::ec::rand_core::CryptoRng;
use wayseal::wire::Position;
use wayseal::{Draft, Outgoing, Sender, Time, Verdict};
use wayseal_capture::Network;
use wayseal_pki::{Error, Held, Kind, Order, Pki, Profile, Wallet, week_of};

const RATE_HZ: u64 = 10;
/// Past the window of both BSMs and CAMs.
const STALE_AGE: Duration = Duration::from_secs(60);
/// A replay must be fresh enough to count as one.
const REPLAY_AGE: Duration = Duration::from_secs(1);

/// What to simulate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// How many vehicles send ten messages a second.
    pub vehicles: u32,
    /// For how long.
    pub seconds: u32,
    /// The time of the first frame.
    pub start: Time,
    /// The share of frames with a fault, from 0 to 1.
    pub faults: f64,
}

impl Scenario {
    /// Without faults.
    pub fn new(vehicles: u32, seconds: u32, start: Time) -> Self {
        Self { vehicles, seconds, start, faults: 0.0 }
    }
}

/// One frame, and the truth about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// When it is heard.
    pub time: Time,
    /// The MAC address, which changes with the pseudonym.
    pub address: [u8; 6],
    /// Its framing.
    pub network: Network,
    /// The message.
    pub spdu: Vec<u8>,
    /// The name of the vehicle whose certificate it has.
    pub vehicle: String,
    /// What a receiver should say.
    pub verdict: Verdict,
}

struct Motion {
    position: Position,
    metres_per_second: f64,
    heading_degrees: f64,
}

/// Each vehicle drives clockwise round its own ring road, at its own speed.
fn motion(profile: Profile, vehicle: usize, seconds: f64) -> Motion {
    const METRES_PER_DEGREE: f64 = 111_200.0;
    let (latitude, longitude): (f64, f64) =
        if profile == Profile::Us { (42.28, -83.74) } else { (48.14, 11.58) };
    let (radius, speed) = (100.0 + (vehicle * 37 % 300) as f64, 8.0 + (vehicle % 12) as f64);
    let bearing = (vehicle as f64 + speed * seconds / radius) % TAU;
    let (north, east) =
        (radius * bearing.cos() / METRES_PER_DEGREE, radius * bearing.sin() / METRES_PER_DEGREE);
    let position =
        Position::from_degrees(latitude + north, longitude + east / latitude.to_radians().cos());
    Motion {
        position: position.expect("it is near a city"),
        metres_per_second: speed,
        heading_degrees: (bearing.to_degrees() + 90.0) % 360.0,
    }
}

fn name(vehicle: usize) -> String {
    format!("vehicle-{:04}", vehicle + 1)
}

struct Fleet<'c> {
    profile: Profile,
    start: Time,
    senders: Vec<Sender<'c, &'c SecretKey>>,
}

impl Fleet<'_> {
    /// A message that is right in all but its `verdict`. A faulty one carries its certificate, and
    /// leaves the sender's schedule alone.
    fn frame(
        &mut self,
        vehicle: usize,
        time: Time,
        verdict: Verdict,
        rng: &mut dyn CryptoRng,
    ) -> Result<Frame, Error> {
        let (sender, psid) = (&mut self.senders[vehicle], self.profile.psids(Kind::Pseudonym)[0]);
        let credential = sender.credential_for(psid, time, rng)?;
        let (signer, elapsed) = (credential.certificate().id(), time.since(self.start));
        let (address, motion) =
            (signer.mac_address(), motion(self.profile, vehicle, elapsed.as_secs_f64()));
        let (network, payload) = match self.profile {
            Profile::Us => (
                Network::Wsmp(psid),
                payload::bsm(&motion, time, signer, elapsed.as_millis() as u64 / 100),
            ),
            _ => (Network::GeoNetworking, payload::cam(&motion, time, signer, address)),
        };
        let mut draft = Draft::new(psid, &payload);
        draft.generation_time =
            Some(if verdict == Verdict::Stale { time - STALE_AGE } else { time });
        let mut spdu = match verdict {
            Verdict::Valid => sender
                .sign(&Outgoing::new(psid, &payload, time), rng, &mut [0; 1024])?
                .spdu
                .to_vec(),
            _ => credential.sign_to_vec(&draft, rng)?,
        };
        if let (Verdict::BadSignature, Some(last)) = (verdict, spdu.last_mut()) {
            *last ^= 1;
        }
        // Early in a week, a certificate may be younger than the time that was planted.
        let is_too_early = draft
            .generation_time
            .is_some_and(|time| !credential.certificate().validity().contains(time));
        Ok(Frame {
            time,
            address,
            network,
            spdu,
            vehicle: name(vehicle),
            verdict: if is_too_early { Verdict::OutsideValidity } else { verdict },
        })
    }
}

fn provision(
    pki: &Pki,
    scenario: &Scenario,
    rng: &mut dyn CryptoRng,
) -> Result<Vec<Vec<Held>>, Error> {
    /// Vehicles whose requests are shuffled together.
    const TOGETHER: usize = 64;
    let first_week = week_of(scenario.start)?;
    let weeks =
        week_of(scenario.start + Duration::from_secs(scenario.seconds.into()))? - first_week + 1;
    let (vehicles, mut held) = (scenario.vehicles as usize, Vec::new());
    for first in (0..vehicles).step_by(TOGETHER) {
        let wallets = (first..vehicles)
            .take(TOGETHER)
            .map(|vehicle| Wallet::create(None, false, &name(vehicle), pki, rng));
        let wallets = wallets.collect::<Result<Vec<_>, _>>()?;
        pki.provision(&wallets, Order { kind: Kind::Pseudonym, first_week, weeks }, rng)?;
        held.extend(wallets.iter().map(Wallet::held).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(held)
}

/// Enrols the vehicles in `pki`, and hands `output` each frame in order.
///
/// Faults take turns by kind. In the US profile, with faults and at least two vehicles, the last
/// vehicle is revoked beforehand and is heard only in the frames of that fault.
pub fn run(
    pki: &Pki,
    scenario: &Scenario,
    rng: &mut dyn CryptoRng,
    mut output: impl FnMut(&Frame) -> std::io::Result<()>,
) -> Result<(), Error> {
    let held = provision(pki, scenario, rng)?;
    let credentials = held
        .iter()
        .map(|held| held.iter().map(Held::credential).collect())
        .collect::<Result<Vec<Vec<_>>, _>>()?;
    let senders = credentials.iter().map(|credentials| Sender::new(credentials, &[])).collect();
    let mut fleet = Fleet { profile: pki.profile(), start: scenario.start, senders };

    let (mut kinds, mut honest) =
        (vec![Verdict::BadSignature, Verdict::Replay, Verdict::Stale], held.len());
    if fleet.profile == Profile::Us && scenario.faults > 0.0 && honest > 1 {
        honest -= 1;
        kinds.push(Verdict::Revoked);
        pki.revoke(
            &fleet.frame(honest, scenario.start, Verdict::Revoked, rng)?.spdu,
            scenario.start,
            rng,
        )?;
    }
    let slots = honest as u64 * u64::from(scenario.seconds) * RATE_HZ;
    let mut faults_left = (scenario.faults * slots as f64).round() as u64;
    let (mut planted, mut last_valid) = (0, None::<Frame>);
    for slot in 0..slots {
        let time =
            scenario.start + Duration::from_micros(slot * (1_000_000 / RATE_HZ) / honest as u64);
        let is_fault = rng.next_u64() % (slots - slot) < faults_left;
        faults_left -= u64::from(is_fault);
        let verdict = if is_fault { kinds[planted % kinds.len()] } else { Verdict::Valid };
        planted += usize::from(is_fault);
        let vehicle = (slot % honest as u64) as usize;
        let frame =
            match (verdict, last_valid.as_ref().filter(|it| time.since(it.time) <= REPLAY_AGE)) {
                (Verdict::Replay, Some(original)) => Frame { time, verdict, ..original.clone() },
                (Verdict::Replay, None) => {
                    fleet.frame(vehicle, time, Verdict::BadSignature, rng)?
                }
                (Verdict::Revoked, _) => fleet.frame(honest, time, verdict, rng)?,
                _ => fleet.frame(vehicle, time, verdict, rng)?,
            };
        output(&frame)?;
        last_valid = if frame.verdict == Verdict::Valid { Some(frame) } else { last_valid };
    }
    Ok(())
}
