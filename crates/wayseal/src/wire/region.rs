//! Places and regions.

use super::flaw::Flaw;
use super::reader::{Decode, Decoded, Reader};
use super::{DecodeError, List, Sink};

const UNKNOWN_LATITUDE: i32 = 900_000_001;
const UNKNOWN_LONGITUDE: i32 = 1_800_000_001;
const ELEVATION_OF_THE_ELLIPSOID: u16 = 4096;

/// A TwoDLocation, in tenths of a microdegree on WGS 84.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub latitude: i32,
    pub longitude: i32,
}

impl Position {
    /// `None` unless the latitude is within ±90° and the longitude within ±180°.
    pub fn from_degrees(latitude: f64, longitude: f64) -> Option<Self> {
        let units = |degrees: f64| (degrees * 1e7 + 0.5f64.copysign(degrees)) as i32;
        // The date line is written as 180° east.
        let longitude_units =
            if units(longitude) == -1_800_000_000 { 1_800_000_000 } else { units(longitude) };
        (latitude.abs() <= 90.0 && longitude.abs() <= 180.0)
            .then(|| Self { latitude: units(latitude), longitude: longitude_units })
    }

    pub(crate) fn is_in_range(self) -> bool {
        (-900_000_000..=UNKNOWN_LATITUDE).contains(&self.latitude)
            && (-1_799_999_999..=UNKNOWN_LONGITUDE).contains(&self.longitude)
    }

    pub(crate) fn is_known(self) -> bool {
        self.latitude != UNKNOWN_LATITUDE && self.longitude != UNKNOWN_LONGITUDE
    }

    pub(crate) fn encode(self, sink: &mut dyn Sink) {
        sink.put([self.latitude, self.longitude].map(i32::to_be_bytes).as_flattened());
    }

    /// Latitude and longitude in degrees, unless the sender marked one as unknown.
    pub fn degrees(self) -> Option<(f64, f64)> {
        self.is_known().then(|| (f64::from(self.latitude) / 1e7, f64::from(self.longitude) / 1e7))
    }
}

impl Decode<'_> for Position {
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        let position = Self { latitude: reader.get()?, longitude: reader.get()? };
        reader.require(position.is_in_range(), Flaw::PositionRange)?;
        Ok(position)
    }
}

/// A ThreeDLocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub position: Position,
    /// As sent: decimetres above a point 409.6 m below the ellipsoid. Some senders count otherwise.
    pub elevation: u16,
}

impl Location {
    /// At a height above the WGS 84 ellipsoid. `None` unless that is from −409.5 to 6,143.9 m.
    pub fn new(position: Position, metres: f64) -> Option<Self> {
        let elevation = metres * 10.0 + f64::from(ELEVATION_OF_THE_ELLIPSOID) + 0.5;
        (1.0..65_536.0)
            .contains(&elevation)
            .then_some(Self { position, elevation: elevation as u16 })
    }

    /// The height above the WGS 84 ellipsoid.
    pub fn metres(self) -> f64 {
        (f64::from(self.elevation) - f64::from(ELEVATION_OF_THE_ELLIPSOID)) / 10.0
    }
}

impl Decode<'_> for Location {
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        Ok(Self { position: reader.get()?, elevation: reader.get()? })
    }
}

/// It runs east from the first corner, across the date line if need be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rectangle {
    pub north_west: Position,
    pub south_east: Position,
}

impl Decode<'_> for Rectangle {
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        Ok(Self { north_west: reader.get()?, south_east: reader.get()? })
    }
}

/// A RegionAndSubregions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subregions<'a> {
    pub region: u8,
    pub subregions: List<'a, u16>,
}

impl<'a> Decode<'a> for Subregions<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(Self { region: reader.get()?, subregions: reader.get()? })
    }
}

/// A country by its UN M49 code, or parts of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IdentifiedRegion<'a> {
    Country(u16),
    Regions(u16, List<'a, u8>),
    Subregions(u16, List<'a, Subregions<'a>>),
}

impl<'a> Decode<'a> for IdentifiedRegion<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(match reader.choice()? {
            0 => Self::Country(reader.get()?),
            1 => Self::Regions(reader.get()?, reader.get()?),
            2 => Self::Subregions(reader.get()?, reader.get()?),
            _ => return reader.unsupported(Flaw::UnknownIdentifiedRegion),
        })
    }
}

/// A GeographicRegion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region<'a> {
    Circle { centre: Position, radius_metres: u16 },
    Rectangles(List<'a, Rectangle>),
    Polygon(List<'a, Position>),
    Identified(List<'a, IdentifiedRegion<'a>>),
}

impl<'a> Region<'a> {
    /// Parses a region that fills `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(bytes);
        let region = reader.get()?;
        reader.finish().map(|()| region)
    }
}

impl<'a> Decode<'a> for Region<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(match reader.choice()? {
            0 => Self::Circle { centre: reader.get()?, radius_metres: reader.get()? },
            1 => Self::Rectangles(reader.get()?),
            2 => {
                let corners: List<Position> = reader.get()?;
                reader.require(corners.len() >= 3, Flaw::TooFewCorners)?;
                Self::Polygon(corners)
            }
            3 => Self::Identified(reader.get()?),
            _ => return reader.unsupported(Flaw::UnknownRegionKind),
        })
    }
}
