//! The smallest BSM and CAM that say where a vehicle is, in unaligned PER.

use wayseal::{HashedId8, Time};

use crate::motion::Motion;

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
        // No steering, acceleration, yaw or braking.
        (126, 8),
        (2000, 12),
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

/// GeoNetworking's common and single-hop headers, BTP-B, and a CAM.
pub(crate) fn cam(motion: &Motion, now: Time, signer: HashedId8, address: [u8; 6]) -> Vec<u8> {
    let latitude = i64::from(motion.position.latitude);
    let longitude = i64::from(motion.position.longitude);
    let millis = (now.to_time64().unwrap_or(0) / 1000) as i64;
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
        // No acceleration, curvature or yaw, each with an unavailable confidence.
        (160, 9),
        (102, 7),
        (1023, 11),
        (7, 3),
        (2, 3),
        (32_766, 16),
        (8, 4),
    ]);
    let common = pack(&[(0x2050_0280, 32), (4 + cam.len() as i64, 16), (0x0100, 16)]);
    let position =
        pack(&[(millis, 32), (latitude, 32), (longitude, 32), (speed, 16), (heading, 16), (0, 32)]);
    let cam_port = pack(&[(2001, 16), (0, 16)]);
    [&common[..], &[0x14, 0], &address, &position, &cam_port, &cam].concat()
}
