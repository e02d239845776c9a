//! The region of a certificate that is yet to be issued.

use alloc::vec::Vec;

use crate::trust::is_valid_region;
use crate::wire::{Position, Rectangle, Region, Sink, to_vec};

/// A GeographicRegion that a receiver would accept. Each constructor gives `None` for any other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area(Vec<u8>);

impl Area {
    /// From its canonical encoding.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        Region::parse(&bytes).is_ok_and(|it| is_valid_region(&it)).then_some(Self(bytes))
    }

    /// Its canonical encoding.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// All places within a distance of `centre`.
    pub fn circle(centre: Position, radius_metres: u16) -> Option<Self> {
        Self::from_bytes(to_vec(|sink| {
            sink.choice(0);
            centre.encode(sink);
            sink.put(&radius_metres.to_be_bytes());
        }))
    }

    /// All places in any of `rectangles`.
    pub fn rectangles(rectangles: &[Rectangle]) -> Option<Self> {
        Self::from_bytes(to_vec(|sink| {
            sink.choice(1);
            sink.list(rectangles, |sink: &mut dyn Sink, it| {
                it.north_west.encode(sink);
                it.south_east.encode(sink);
            });
        }))
    }

    /// Countries or areas, by their United Nations M49 codes.
    pub fn countries(codes: &[u16]) -> Option<Self> {
        Self::from_bytes(to_vec(|sink| {
            sink.choice(3);
            sink.list(codes, |sink, code| {
                sink.choice(0);
                sink.put(&code.to_be_bytes());
            });
        }))
    }
}
