//! Traffic from moving vehicles under real authorities and senders, with planted faults.
//!
//! Each frame's verdict follows from what was planted. No verifier is asked.
#![forbid(unsafe_code)]

mod certificates;
mod faults;
mod motion;
mod payload;
pub mod ring;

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
    /// The name of the vehicle that signed it.
    pub vehicle: String,
    /// What a receiver should say.
    pub verdict: Verdict,
}

fn name(vehicle: usize) -> String {
    format!("vehicle-{:04}", vehicle + 1)
}
