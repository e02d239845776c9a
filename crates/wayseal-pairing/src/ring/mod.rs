//! Traceable identity-based ring signatures: a vehicle signs as one of a ring of pseudonyms, and
//! only two authorities together can unmask it.
//!
//! **Profile A is this project's own composition. It has no written proof and no outside review.**
//!
//! | phase | who | how |
//! |---|---|---|
//! | initialisation | [`Trc`], [`Lea`] | [`Trc::offer`], then [`Lea::join`] |
//! | key generation | [`Trc`] | [`Trc::issue`], [`Trc::issue_roadside`] |
//! | ring lists | [`Vehicle`], [`Roadside`] | [`Vehicle::request`], [`Roadside::answer`], [`Vehicle::accept`] |
//! | signing | [`Vehicle`] | [`Vehicle::sign`], through its [`SecurityModule`] |
//! | verification | [`Receiver`] | [`Receiver::verify`] |
//! | tracing | [`Lea`], [`Trc`] | [`Lea::share`], then [`Trc::trace`] |

mod accountable;
mod authorities;
mod equation;
mod hsm;
mod message;
mod module;
mod parameters;
mod receiver;
mod revocation;
mod roadside;
mod signer;
#[cfg(test)]
mod tests;
mod trace;
mod vehicle;

pub use authorities::{Lea, Trc};
pub use message::{Claims, Draft, MAX_PAYLOAD_LEN, RING_SIZES};
pub use module::{SecurityModule, VehicleKeys};
pub use parameters::{Offer, Parameters};
pub use receiver::{Incoming, Receiver, Report, Settings};
pub use revocation::{RevocationList, SignedList};
pub use roadside::{Answer, Request, Roadside, RoadsideKeys, RoadsideMemory};
pub use trace::Share;
pub use vehicle::{Vehicle, VehicleMemory};

pub use crate::choices::Profile;
use crate::{Curve, Name, hash};

/// A random name that a vehicle has for one epoch.
pub type Pid = [u8; 16];

encoded! {
    /// A pid and its epoch.
    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Pseudonym {
        /// When its key works.
        pub epoch: u32,
        /// Its name.
        pub pid: Pid,
    }
}

impl Pseudonym {
    /// Members are hashed, because anyone could sign for a point of their own choosing.
    fn point<C: Curve>(self) -> C::G1 {
        hash::point("RING-ID", framed![self.epoch, self.pid])
    }
}

fn roadside_point<C: Curve>(epoch: u32, name: &Name) -> C::G2 {
    hash::point("RING-RSU", framed![epoch, name.as_str()])
}
