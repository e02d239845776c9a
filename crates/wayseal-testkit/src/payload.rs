//! J2735 and ETSI messages, to be signed.

use rasn::prelude::*;

/// The fields of a BSM, as numbers from zero. `rasn` lays them out.
#[derive(AsnType, Clone, Debug, Encode)]
#[rasn(automatic_tags)]
#[non_exhaustive]
pub struct Bsm {
    #[rasn(value("0..=127"))]
    pub count: u8,
    pub id: u32,
    pub millisecond: u16,
    #[rasn(value("-900000000..=900000001"))]
    pub latitude: i32,
    #[rasn(value("-1799999999..=1800000001"))]
    pub longitude: i32,
    pub elevation: u16,
    pub accuracy: u32,
    #[rasn(value("0..=7"))]
    pub gear: u8,
    /// In fiftieths of a metre a second.
    #[rasn(value("0..=8191"))]
    pub speed: u16,
    /// In eightieths of a degree.
    #[rasn(value("0..=28800"))]
    pub heading: u16,
    pub steering: u8,
    /// The standard's range ends at 2001, and its twelve bits hold more.
    #[rasn(value("-2000..=2095"))]
    pub acceleration: i16,
    #[rasn(value("0..=68719476735"))]
    pub other_accelerations: u64,
    #[rasn(value("0..=137438953471"))]
    pub brakes_and_size: u64,
    /// It stands in for the second part, such as a path history.
    pub more: Option<OctetString>,
    pub regional: Option<bool>,
}

impl Bsm {
    /// A car that drives north at 10 m/s.
    pub fn at(id: u32, latitude: f64, longitude: f64) -> Self {
        Self {
            count: 0,
            id,
            millisecond: 0,
            latitude: (latitude * 1e7).round() as i32,
            longitude: (longitude * 1e7).round() as i32,
            elevation: 0,
            accuracy: u32::MAX,
            gear: 2,
            speed: 500,
            heading: 0,
            steering: 126,
            acceleration: 0,
            other_accelerations: 2000 << 24 | 127 << 16 | 32_767,
            brakes_and_size: 180 << 12 | 450,
            more: None,
            regional: None,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn frame(&self) -> Vec<u8> {
        frame(20, &rasn::uper::encode(self).unwrap())
    }
}

/// A J2735 MessageFrame.
pub fn frame(id: u8, body: &[u8]) -> Vec<u8> {
    [&[0, id][..], &rasn::uper::encode(&OctetString::from(body)).unwrap()].concat()
}

/// A SPaT of one intersection.
pub fn spat(intersection: u16) -> Vec<u8> {
    frame(19, &pack(&[(0, 17), (intersection.into(), 16), (0, 55)]))
}

/// Packs fields, each a value and its width in bits.
pub fn pack(fields: &[(u64, usize)]) -> Vec<u8> {
    let bits = fields
        .iter()
        .flat_map(|&(value, width)| (0..width).rev().map(move |bit| value >> bit & 1 == 1));
    let mut all: BitString = bits.collect();
    all.set_uninitialized(false);
    all.into_vec()
}

/// A GeoNetworking packet for one hop, from its common header on.
pub fn packet(port: u16, message: &[u8]) -> Vec<u8> {
    let len = (4 + message.len() as u16).to_be_bytes();
    [&[0x20, 0x50, 2, 0x80][..], &len, &[1, 0], &[0; 28], &port.to_be_bytes(), &[0, 0], message]
        .concat()
}

const MUNICH: [(u64, usize); 3] = [(1_381_400_000, 31), (1_915_800_000, 32), (0, 60)];

/// A CAM from Munich. Without a role, it has neither optional container.
#[derive(Clone, Copy)]
pub struct Cam {
    pub station: u32,
    pub station_type: u8,
    /// In centimetres a second.
    pub speed: u16,
    pub is_reversing: bool,
    /// In tenths of a metre a second squared.
    pub acceleration: i16,
    pub role: Option<u8>,
    pub has_emergency_container: bool,
}

impl Cam {
    pub const CAR: Self = Self {
        station: 7,
        station_type: 5,
        speed: 1000,
        is_reversing: false,
        acceleration: 0,
        role: None,
        has_emergency_container: false,
    };

    pub fn packet(self) -> Vec<u8> {
        let flags =
            u64::from(self.role.is_some()) << 2 | u64::from(self.has_emergency_container) << 1;
        let mut fields = vec![
            (0x0202, 16),
            (self.station.into(), 32),
            (0, 16),
            (flags, 4),
            (self.station_type.into(), 8),
        ];
        fields.extend(MUNICH);
        fields.extend([
            (0, 28),
            (self.speed.into(), 14),
            (0, 7),
            (self.is_reversing.into(), 2),
            (0, 19),
        ]);
        fields.extend([((self.acceleration + 160) as u64, 9), (0, 44)]);
        fields.extend(self.role.map(|role| (u64::from(role) << 14, 19)));
        fields.extend(self.has_emergency_container.then_some((5 << 4, 8)));
        packet(2001, &pack(&fields))
    }
}

/// A DENM of station 7 about an event in Munich.
pub fn denm(cause: u8) -> Vec<u8> {
    let header = [(0x0201, 16), (7, 32), (0x100, 9), (0, 48), (0, 42), (0, 42)];
    packet(
        2002,
        &pack(&[&header[..], &MUNICH, &[(5, 8), (0, 7), (cause.into(), 8), (0, 8)]].concat()),
    )
}
