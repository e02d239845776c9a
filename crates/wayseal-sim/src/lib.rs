//! Traffic from moving vehicles under real authorities and senders, with planted faults.
//!
//! Each frame's verdict follows from what was planted. No verifier is asked.
#![forbid(unsafe_code)]

mod certificates;
mod faults;
mod motion;
mod payload;
pub mod ring;

use std::time::Duration;

pub use certificates::run;
use wayseal::{Time, Verdict};
use wayseal_capture::Network;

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
    /// For traffic that is played in real time: `start` moves to this long after the keys are issued.
    pub lead: Option<Duration>,
}

impl Scenario {
    /// Without faults.
    pub fn new(vehicles: u32, seconds: u32, start: Time) -> Self {
        Self { vehicles, seconds, start, faults: 0.0, lead: None }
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
            ..*self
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
}

fn name(vehicle: usize) -> String {
    format!("vehicle-{:04}", vehicle + 1)
}
