//! What the reader takes from a message, in the same units for both families.

use crate::MessageType;
use crate::bits::Bits;
use crate::message_type::carried_by;
use crate::ssp::{Permission, Permissions};

/// The least longitude of each family, which its encoding counts from.
pub(crate) const J2735_WEST: i32 = -1_799_999_999;
pub(crate) const ETSI_WEST: i32 = -1_800_000_000;

/// A place on WGS 84, in tenths of a microdegree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// North of the equator.
    pub latitude: i32,
    /// East of Greenwich.
    pub longitude: i32,
}

impl Position {
    /// `None` if either number is marked as unavailable, or lies past that mark.
    pub(crate) fn read(bits: &mut Bits, west: i32) -> Option<Self> {
        let north = bits.take(31);
        let east = bits.take(32);
        (north <= 1_800_000_000 && east <= west.abs_diff(1_800_000_000)).then(|| Self {
            latitude: north.cast_signed() - 900_000_000,
            longitude: west.wrapping_add_unsigned(east),
        })
    }

    /// Latitude and longitude in degrees.
    pub fn degrees(self) -> (f64, f64) {
        (f64::from(self.latitude) / 1e7, f64::from(self.longitude) / 1e7)
    }
}

/// What a message says. A field is `None` if the message lacks it or marks it as unavailable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// The type that the message names.
    pub kind: MessageType,
    /// The type that an ETSI message's port delivers it as. It is `kind` in an honest one.
    pub delivered_as: MessageType,
    /// The temporary or station ID. For a SPaT or a MAP it is the first intersection.
    pub station: Option<u32>,
    /// A CAM's StationType, such as 5 for a passenger car.
    pub station_type: Option<u8>,
    /// Where the sender is. For a DENM it is the event, and for a MAP the reference point.
    pub position: Option<Position>,
    /// In centimetres a second.
    pub speed: Option<u16>,
    /// Whether a CAM says that the vehicle drives backwards.
    pub is_reversing: bool,
    /// Clockwise from north, in eightieths of a degree.
    pub heading: Option<u16>,
    /// Along the vehicle, in centimetres a second squared.
    pub acceleration: Option<i16>,
    /// The SSP bits that a CAM's or a DENM's content needs.
    pub needs: Permissions,
}

impl Contents {
    pub(crate) fn new(kind: MessageType) -> Self {
        Self {
            kind,
            delivered_as: kind,
            station: None,
            station_type: None,
            position: None,
            speed: None,
            is_reversing: false,
            heading: None,
            acceleration: None,
            needs: Permissions::NONE,
        }
    }

    /// Whether its ID and its position are those of whoever signed it for `psid`. An application
    /// whose messages are not known here may be passing on somebody else's.
    pub fn describes_its_sender(&self, psid: u32) -> bool {
        matches!(self.kind, MessageType::Bsm | MessageType::Psm | MessageType::Cam)
            && carried_by(psid).is_some()
    }

    /// The type, named or delivered, that the application `psid` is known not to carry.
    pub fn foreign_to(&self, psid: u32) -> Option<MessageType> {
        [self.kind, self.delivered_as].into_iter().find(|kind| kind.is_foreign_to(psid))
    }

    /// The first permission that it needs, and that `ssp` does not give. An absent SSP is empty.
    pub fn lacking_in(&self, ssp: &[u8]) -> Option<Permission> {
        self.needs.first_lacking_in(ssp, self.kind == MessageType::Denm)
    }

    /// The speed in metres a second.
    pub fn metres_per_second(&self) -> Option<f64> {
        self.speed.map(|it| f64::from(it) / 100.0)
    }

    /// The heading in degrees.
    pub fn heading_degrees(&self) -> Option<f64> {
        self.heading.map(|it| f64::from(it) / 80.0)
    }
}

/// A field's value in our unit, unless it is the mark for unavailable or lies past that.
pub(crate) fn scaled(raw: u32, unavailable: u32, factor: u32) -> Option<u16> {
    (raw < unavailable).then_some((raw * factor) as u16)
}
