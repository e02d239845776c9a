//! One message, and how each fault spoils it.

use wayseal::ec::rand_core::CryptoRng;
use wayseal::ec::{Curve, SecretKey};
use wayseal::encryption::{self, RecipientKey};
use wayseal::wire::{self, Location};
use wayseal::{Credential, Draft, HashedId8, Time, psid};
use wayseal_capture::Network;
use wayseal_pki::{Error, Kind, Profile};

use crate::motion::Motion;
use crate::payload::{self, Intersection};
use crate::schedule::STALE_AGE;
use crate::{Fault, Frame};

const MAP_PSIDS: [u32; 2] = [2_113_687, 138];

/// Who says something, where and when.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) profile: Profile,
    pub(crate) name: &'a str,
    pub(crate) credential: &'a Credential<'a, &'a SecretKey>,
    /// What the payload's ID is made from.
    pub(crate) station: HashedId8,
    pub(crate) motion: Motion,
    pub(crate) time: Time,
    /// How many tenths of a second the traffic has run.
    pub(crate) tick: u64,
}

/// A message that is yet to be signed.
pub(crate) struct Message {
    pub(crate) psid: u32,
    pub(crate) network: Network,
    pub(crate) payload: Vec<u8>,
    pub(crate) location: Option<Location>,
}

impl Scene<'_> {
    fn message(&self, psid: u32, payload: Vec<u8>) -> Message {
        let network =
            if self.profile == Profile::Us { Network::Wsmp(psid) } else { Network::GeoNetworking };
        Message { psid, network, payload, location: None }
    }

    fn location(&self) -> Option<Location> {
        Location::new(self.motion.position, 0.0)
    }

    /// A BSM or a CAM.
    pub(crate) fn awareness(&self) -> Message {
        let Self { motion, time, station, .. } = self;
        let payload = match self.profile {
            Profile::Us => payload::bsm(motion, *time, *station, self.tick),
            _ => payload::cam(motion, *time, *station, station.mac_address()),
        };
        self.message(self.profile.psids(Kind::Pseudonym)[0], payload)
    }

    pub(crate) fn intersection(&self, kind: Intersection) -> Message {
        let is_us = self.profile == Profile::Us;
        let psid = match kind {
            Intersection::Signals => self.profile.psids(Kind::Application)[0],
            Intersection::Map => MAP_PSIDS[usize::from(!is_us)],
        };
        let payload = if is_us {
            kind.american(&self.motion, self.time)
        } else {
            kind.european(&self.motion, self.time, self.station)
        };
        self.message(psid, payload)
    }

    pub(crate) fn denm(&self) -> Message {
        let payload = payload::denm(&self.motion, self.time, self.station);
        Message {
            psid: psid::DENM,
            network: Network::GeoNetworking,
            payload,
            location: self.location(),
        }
    }

    pub(crate) fn frame(&self, network: Network, spdu: Vec<u8>) -> Frame {
        Frame::valid(
            self.time,
            self.credential.certificate().id().mac_address(),
            network,
            spdu,
            self.name.into(),
        )
    }

    /// The time that a message with this fault claims.
    pub(crate) fn claimed_time(&self, fault: Option<Fault>) -> Time {
        match fault {
            Some(Fault::Stale) => self.time - STALE_AGE,
            Some(Fault::Future) => self.time + STALE_AGE,
            _ => self.time,
        }
    }

    /// It carries its certificate, and leaves a sender's schedule alone.
    pub(crate) fn sign(
        &self,
        message: &Message,
        fault: Option<Fault>,
        rng: &mut dyn CryptoRng,
    ) -> Result<Frame, Error> {
        let mut draft = Draft::new(message.psid, &message.payload);
        draft.generation_time = Some(self.claimed_time(fault));
        draft.location = message.location;
        draft.attach_certificate = fault != Some(Fault::UnknownSigner);
        Ok(self.frame(message.network, self.credential.sign_to_vec(&draft, rng)?).with(fault))
    }

    /// A frame that is right in all but `fault`. Some faults lie in the scene's credential alone.
    pub(crate) fn plant(mut self, fault: Fault, rng: &mut dyn CryptoRng) -> Result<Frame, Error> {
        match fault {
            Fault::SpeedTooHigh => self.motion.metres_per_second = 150.0,
            Fault::AccelerationTooHigh if self.profile == Profile::Us => {
                self.motion.acceleration = 20.5
            }
            Fault::AccelerationTooHigh => self.motion.acceleration = 12.0,
            _ => {}
        }
        let signals = || self.intersection(Intersection::Signals);
        let message = match fault {
            Fault::NotPermitted | Fault::PsidNotInCertificate => signals(),
            Fault::LocationOutsideRegion => Message { location: self.location(), ..signals() },
            Fault::WrongMessageType => Message { payload: signals().payload, ..self.awareness() },
            Fault::WrongWsmpPsid => {
                Message { network: Network::Wsmp(psid::SPAT), ..self.awareness() }
            }
            Fault::WrongHeader => Message { location: self.location(), ..self.awareness() },
            Fault::ExceedsSsp => self.denm(),
            _ => self.awareness(),
        };
        let mut frame = self.sign(&message, Some(fault), rng)?;
        let spdu = &mut frame.spdu;
        let len = spdu.len();
        match fault {
            Fault::BadSignature => spdu[len - 1] ^= 1,
            Fault::Malformed => spdu.truncate(len - 16),
            // The hash of China's profile.
            Fault::Unsupported => spdu[2] = 2,
            Fault::Unsigned => *spdu = wire::unsecured(&message.payload),
            Fault::Encrypted => {
                let nobody = RecipientKey::for_response(
                    SecretKey::generate(Curve::NistP256, rng).public_key(),
                )?;
                *spdu =
                    encryption::encrypt(&[nobody], spdu, rng, &mut vec![0; len + 256])?.to_vec();
            }
            Fault::NotV2x => {
                *spdu = b"The unit is up.".into();
                frame.network = forwarded_by(1);
            }
            _ => {}
        }
        Ok(frame)
    }
}

pub(crate) fn forwarded_by(unit: u8) -> Network {
    Network::Forwarded([192, 0, 2, unit].into())
}
