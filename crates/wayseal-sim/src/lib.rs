//! Traffic from moving vehicles under real authorities and senders, with planted faults.
//!
//! Each frame's verdict follows from what was planted. No verifier is asked.
#![forbid(unsafe_code)]

mod cast;
mod certificates;
mod fault;
mod motion;
mod payload;
mod planting;
pub mod ring;
mod schedule;

use std::time::Duration;

pub use certificates::run;
pub use fault::Fault;
use wayseal::{Time, Verdict};
use wayseal_capture::Network;

/// What to simulate.
#[derive(Clone, Debug)]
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
    /// For traffic that is played in real time: `start` moves to this long after the keys are issued.
    pub lead: Option<Duration>,
    /// The faults that take turns, each at least once. If it is empty, a few usual ones do.
    pub chosen: Vec<Fault>,
    /// Whether a roadside unit adds SPaT and MAP and, in Europe, DENMs.
    pub has_roadside: bool,
    /// Decides which frames get a fault, in place of the generator that makes the keys.
    pub pattern: Option<u64>,
    /// What the stations' names start with. In a PKI that is used again, it must differ each time.
    pub name_prefix: String,
}

impl Scenario {
    /// Without faults.
    pub fn new(vehicles: u32, seconds: u32, start: Time) -> Self {
        Self {
            vehicles,
            seconds,
            start,
            faults: 0.0,
            lead: None,
            chosen: Vec::new(),
            has_roadside: false,
            pattern: None,
            name_prefix: String::new(),
        }
    }

    /// How many messages the vehicles send.
    pub fn slots(&self) -> u64 {
        u64::from(self.vehicles) * u64::from(self.seconds) * schedule::RATE_HZ
    }

    /// The latest that the traffic can end. Issuing keys takes less than an hour.
    fn end(&self) -> Time {
        let slack = self.lead.map_or(Duration::ZERO, |lead| lead + Duration::from_secs(3600));
        self.start + Duration::from_secs(self.seconds.into()) + slack
    }

    /// With its final start, once the keys are issued.
    fn ready(&self) -> Self {
        Self {
            start: self.lead.map_or(self.start, |lead| wayseal_capture::live::now() + lead),
            ..self.clone()
        }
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
    /// The name of the vehicle that signed it.
    pub vehicle: String,
    /// What a receiver should say.
    pub verdict: Verdict,
    /// What was planted in it.
    pub fault: Option<Fault>,
}

impl Frame {
    fn valid(
        time: Time,
        address: [u8; 6],
        network: Network,
        spdu: Vec<u8>,
        vehicle: String,
    ) -> Self {
        Self { time, address, network, spdu, vehicle, verdict: Verdict::Valid, fault: None }
    }

    fn with(self, fault: Option<Fault>) -> Self {
        Self { verdict: fault.map_or(Verdict::Valid, Fault::verdict), fault, ..self }
    }
}

fn name(vehicle: usize) -> String {
    format!("vehicle-{:04}", vehicle + 1)
}
