//! The bits of the ETSI applications' service-specific permissions.
//!
//! An SSP's first byte is its version. Bits are numbered from the top of the second.

use core::fmt;

pub(crate) const PROTECTED_ZONES: u32 = 0;
pub(crate) const ROADWORK: u32 = 4;
pub(crate) const EMERGENCY: u32 = 6;
pub(crate) const SAFETY_CAR: u32 = 7;
pub(crate) const CLOSED_LANES: u32 = 8;
pub(crate) const RIGHT_OF_WAY: u32 = 9;
pub(crate) const FREE_CROSSING: u32 = 10;
pub(crate) const NO_PASSING: u32 = 11;
pub(crate) const SPEED_LIMIT: u32 = 13;

const CAM_NAMES: &[&str] = &[
    "protected zones",
    "public transport",
    "special transport",
    "dangerous goods",
    "roadwork",
    "rescue",
    "emergency",
    "safety car",
    "closed lanes",
    "right of way",
    "free crossing",
    "no passing",
    "no passing for trucks",
    "speed limit",
];

/// The cause that each bit of a DENM's SSP permits.
pub(crate) const CAUSES: [u8; 30] = [
    1, 2, 3, 6, 9, 10, 11, 12, 14, 15, 17, 18, 19, 26, 27, 91, 92, 93, 94, 95, 96, 97, 98, 99, 5,
    7, 28, 100, 4, 20,
];

const DENM_NAMES: &[&str; CAUSES.len()] = &[
    "traffic condition",
    "accident",
    "roadworks",
    "poor adhesion",
    "surface condition",
    "obstacle on the road",
    "animal on the road",
    "person on the road",
    "wrong-way driving",
    "rescue and recovery",
    "extreme weather",
    "poor visibility",
    "precipitation",
    "slow vehicle",
    "dangerous end of queue",
    "vehicle breakdown",
    "post-crash",
    "human problem",
    "stationary vehicle",
    "emergency vehicle approaching",
    "dangerous curve",
    "collision risk",
    "signal violation",
    "dangerous situation",
    "impassability",
    "aquaplaning",
    "public transport approaching",
    "level crossing",
    "detected roadworks",
    "violence",
];

/// The names of the bits of an application's SSP, in order. Only CAMs and DENMs are judged by them.
pub fn names(psid: u32) -> &'static [&'static str] {
    match psid {
        36 => CAM_NAMES,
        37 => DENM_NAMES,
        137 => &["signal phases", "public transport priority", "manoeuvre assistance"],
        138 => &["intersections", "road segments"],
        624 => &[
            "managers",
            "roots",
            "enrolment authorities",
            "authorisation authorities",
            "addresses",
        ],
        _ => &[],
    }
}

/// The names of the bits that `ssp` has set.
pub fn granted(psid: u32, ssp: &[u8]) -> impl Iterator<Item = &'static str> {
    let bits = Permissions::of(ssp);
    (0..).zip(names(psid)).filter(move |(bit, _)| bits.contains(*bit)).map(|(_, name)| *name)
}

/// A set of SSP bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permissions(u32);

impl Permissions {
    /// No bit.
    pub const NONE: Self = Self(0);

    /// The bits that an SSP has set. One that ends early lacks the rest.
    pub fn of(ssp: &[u8]) -> Self {
        Self(u32::from_be_bytes(core::array::from_fn(|i| ssp.get(1 + i).copied().unwrap_or(0))))
    }

    pub(crate) fn add_if(&mut self, applies: bool, bit: u32) {
        self.0 |= u32::from(applies) << 31 >> bit;
    }

    fn contains(self, bit: u32) -> bool {
        self.0 << bit >> 31 == 1
    }

    pub(crate) fn first_lacking_in(self, ssp: &[u8], is_cause: bool) -> Option<Permission> {
        let lacking = self.0 & !Self::of(ssp).0;
        (lacking != 0).then(|| Permission { bit: lacking.leading_zeros() as u8, is_cause })
    }
}

/// One bit of a CAM's or a DENM's SSP. It displays as its name, and a DENM's with its cause code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permission {
    bit: u8,
    is_cause: bool,
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bit = usize::from(self.bit);
        match (self.is_cause, CAUSES.get(bit).zip(DENM_NAMES.get(bit))) {
            (true, Some((cause, name))) => write!(f, "`{name}` (cause {cause})"),
            _ => write!(f, "`{}`", CAM_NAMES.get(bit).unwrap_or(&"reserved")),
        }
    }
}
