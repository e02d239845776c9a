//! IEEE 1609.2 traffic under pseudonym certificates.

use wayseal::ec::SecretKey;
use wayseal::ec::rand_core::CryptoRng;
use wayseal::{Draft, Outgoing, Sender, Time, Verdict};
use wayseal_capture::Network;
use wayseal_pki::{Error, Held, Kind, Order, Pki, Profile, Wallet, week_of};

use crate::faults::{self, STALE_AGE};
use crate::motion::motion;
use crate::{Frame, Scenario, name, payload};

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
        let sender = &mut self.senders[vehicle];
        let psid = self.profile.psids(Kind::Pseudonym)[0];
        let credential = sender.credential_for(psid, time, rng)?;
        let signer = credential.certificate().id();
        let elapsed = time.since(self.start);
        let address = signer.mac_address();
        let motion = motion(self.profile, vehicle, elapsed.as_secs_f64());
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
    let weeks = week_of(scenario.end())? - first_week + 1;
    let vehicles = scenario.vehicles as usize;
    let mut held = Vec::new();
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
    let scenario = &scenario.ready();
    let credentials = held
        .iter()
        .map(|held| held.iter().map(Held::credential).collect())
        .collect::<Result<Vec<Vec<_>>, _>>()?;
    let senders = credentials.iter().map(|credentials| Sender::new(credentials, &[])).collect();
    let mut fleet = Fleet { profile: pki.profile(), start: scenario.start, senders };

    let mut kinds = vec![Verdict::BadSignature, Verdict::Replay, Verdict::Stale];
    let mut honest = held.len();
    if fleet.profile == Profile::Us && scenario.faults > 0.0 && honest > 1 {
        honest -= 1;
        kinds.push(Verdict::Revoked);
        pki.revoke(
            &fleet.frame(honest, scenario.start, Verdict::Revoked, rng)?.spdu,
            scenario.start,
            rng,
        )?;
    }
    faults::drive(scenario, honest, &kinds, rng, &mut output, |vehicle, time, verdict, rng| {
        fleet.frame(vehicle, time, verdict, rng)
    })
}
