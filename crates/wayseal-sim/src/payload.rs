//! The smallest messages of each kind, in unaligned PER.

use wayseal::wire::Position;
use wayseal::{HashedId8, Time};

use crate::motion::Motion;

const DENM_PORT: i64 = 2002;
const INTERSECTION: i64 = 1;

/// Packs fields, each a value and its width in bits. Values are offset from their lower bounds.
fn pack(fields: &[(i64, u32)]) -> Vec<u8> {
    let bits: Vec<u8> = fields
        .iter()
        .flat_map(|&(value, width)| (0..width).rev().map(move |bit| (value >> bit & 1) as u8))
        .collect();
    bits.chunks(8)
        .map(|byte| byte.iter().zip((0..8).rev()).map(|(bit, shift)| bit << shift).sum())
        .collect()
}

/// An identifier that changes with the pseudonym.
fn station(signer: HashedId8) -> i64 {
    (u64::from_be_bytes(signer.0) >> 32) as i64
}

/// A J2735 MessageFrame with the BSM's core data.
pub(crate) fn bsm(motion: &Motion, now: Time, signer: HashedId8, tick: u64) -> Vec<u8> {
    let latitude = i64::from(motion.position.latitude);
    let longitude = i64::from(motion.position.longitude);
    let core = pack(&[
        (0, 3),
        (tick as i64 % 128, 7),
        (station(signer), 32),
        (now.to_unix_micros() / 1000 % 60_000, 16),
        (latitude + 900_000_000, 31),
        (longitude + 1_799_999_999, 32),
        // Elevation and accuracy are unavailable; the gear is forward.
        (0, 16),
        (0xffff_ffff, 32),
        (2, 3),
        ((motion.metres_per_second * 50.0) as i64, 13),
        ((motion.heading_degrees * 80.0) as i64, 15),
        // No steering, sideways acceleration, yaw or braking.
        (126, 8),
        (2000 + (motion.acceleration * 100.0) as i64, 12),
        (2000, 12),
        (127, 8),
        (32_767, 16),
        (0, 15),
        // Width and length, in centimetres.
        (180, 10),
        (450, 12),
    ]);
    [vec![0, 20, core.len() as u8], core].concat()
}

/// A CAM, in its GeoNetworking packet.
pub(crate) fn cam(motion: &Motion, now: Time, signer: HashedId8, address: [u8; 6]) -> Vec<u8> {
    let latitude = i64::from(motion.position.latitude);
    let longitude = i64::from(motion.position.longitude);
    let millis = millis(now);
    let speed = (motion.metres_per_second * 100.0) as i64;
    let heading = (motion.heading_degrees * 10.0) as i64;
    let cam = pack(&[
        (0x0202, 16),
        (station(signer), 32),
        (millis, 16),
        // No optional containers; a passenger car.
        (0, 4),
        (5, 8),
        (latitude + 900_000_000, 31),
        (longitude + 1_800_000_000, 32),
        // The confidence ellipse and the altitude are unavailable.
        (0xff_ffff, 24),
        (3601, 12),
        (900_001, 20),
        (15, 4),
        // A vehicle's high-frequency container, without optional fields.
        (0, 9),
        (heading, 12),
        (126, 7),
        (speed, 14),
        (126, 7),
        // Driving forward; 4.5 m by 1.8 m.
        (0, 2),
        (44, 10),
        (0, 3),
        (17, 6),
        // No curvature or yaw. Each confidence is unavailable.
        (160 + (motion.acceleration * 10.0) as i64, 9),
        (102, 7),
        (1023, 11),
        (7, 3),
        (2, 3),
        (32_766, 16),
        (8, 4),
    ]);
    packet(2001, &cam, motion, now, address)
}

fn millis(now: Time) -> i64 {
    (now.to_time64().unwrap_or(0) / 1000) as i64
}

/// GeoNetworking's headers and BTP-B. A DENM goes to a circle, and anything else to one hop.
fn packet(port: i64, message: &[u8], motion: &Motion, now: Time, address: [u8; 6]) -> Vec<u8> {
    let Position { latitude, longitude } = motion.position;
    let place = pack(&[(latitude.into(), 32), (longitude.into(), 32)]);
    let velocity = pack(&[
        ((motion.metres_per_second * 100.0) as i64, 16),
        ((motion.heading_degrees * 10.0) as i64, 16),
    ]);
    let source =
        [&[0x14, 0][..], &address, &pack(&[(millis(now), 32)]), &place, &velocity].concat();
    let (kind, extended) = if port == DENM_PORT {
        let sequence = pack(&[(millis(now) / 100, 16), (0, 16)]);
        (0x40, [sequence, source, place, pack(&[(500, 16), (0, 48)])].concat())
    } else {
        (0x50, [source, vec![0; 4]].concat())
    };
    let common =
        pack(&[(0x20, 8), (kind, 8), (0x0280, 16), (4 + message.len() as i64, 16), (0x0100, 16)]);
    [&common[..], &extended, &pack(&[(port, 16), (0, 16)]), message].concat()
}

/// A DENM about roadworks where the sender stands.
pub(crate) fn denm(motion: &Motion, now: Time, signer: HashedId8) -> Vec<u8> {
    let denm = pack(&[
        (0x0201, 16),
        (station(signer), 32),
        // It has a situation, and nothing else that is optional.
        (0b100 << 6, 9),
        // The action, and when it was detected and last told.
        (station(signer), 32),
        (1, 16),
        (millis(now), 42),
        (millis(now), 42),
        (i64::from(motion.position.latitude) + 900_000_000, 31),
        (i64::from(motion.position.longitude) + 1_800_000_000, 32),
        // The confidence ellipse and the altitude are unavailable.
        (0xff_ffff, 24),
        (3601, 12),
        (900_001, 20),
        (15, 4),
        // A roadside unit; the highest quality; the cause and no sub-cause.
        (15, 8),
        (7, 6),
        (3, 9),
        (0, 8),
    ]);
    packet(DENM_PORT, &denm, motion, now, signer.mac_address())
}

/// The body of a SPaT, whose one signal group changes every half minute.
fn spat_body(now: Time) -> Vec<u8> {
    const RED: i64 = 3;
    const GREEN: i64 = 6;
    let within_minute = now.to_unix_micros() / 1000 % 60_000;
    pack(&[
        // One intersection, with a time and without a region.
        (0, 4 + 5),
        (0b000_1000, 7),
        (INTERSECTION, 17),
        // Its revision and status.
        (0, 7 + 16),
        (within_minute, 16),
        // One movement, of the group 1, with one event.
        (0, 8 + 4),
        (1, 8),
        (0, 4 + 4),
        (if within_minute < 30_000 { GREEN } else { RED }, 4),
    ])
}

/// The body of a MAP with one lane, of five metres. `west` is the lowest longitude of its family.
fn map_body(position: Position, west: i64) -> Vec<u8> {
    pack(&[
        // Only intersections are present; the revision; one of them, with nothing optional.
        (0b0_0001_0000, 9),
        (0, 7 + 5 + 6),
        (INTERSECTION, 17),
        (0, 7 + 3),
        (i64::from(position.latitude) + 900_000_000, 31),
        (i64::from(position.longitude) - west, 32),
        // One lane, number 1, for vehicles that come in.
        (0, 8 + 8),
        (1, 8),
        (0b010, 3),
        (0, 10 + 4 + 9),
        // Its two nodes, each an offset in centimetres.
        (0, 2 + 6),
        (512, 5 + 10),
        (512, 10),
        (512, 5 + 10),
        (1012, 10),
    ])
}

/// What a roadside unit says about its intersection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intersection {
    Signals,
    Map,
}

impl Intersection {
    /// As a J2735 MessageFrame.
    pub(crate) fn american(self, motion: &Motion, now: Time) -> Vec<u8> {
        let (id, body) = match self {
            Self::Signals => (19, spat_body(now)),
            Self::Map => (18, map_body(motion.position, -1_799_999_999)),
        };
        [vec![0, id, body.len() as u8], body].concat()
    }

    /// As a SPATEM or a MAPEM, in its GeoNetworking packet.
    pub(crate) fn european(self, motion: &Motion, now: Time, signer: HashedId8) -> Vec<u8> {
        let (id, port, body) = match self {
            Self::Signals => (4, 2004, spat_body(now)),
            Self::Map => (5, 2003, map_body(motion.position, -1_800_000_000)),
        };
        let message = [pack(&[(2, 8), (id, 8), (station(signer), 32)]), body].concat();
        packet(port, &message, motion, now, signer.mac_address())
    }
}
