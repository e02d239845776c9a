//! Where the vehicles are.

use std::f64::consts::TAU;

use wayseal::wire::Position;
use wayseal_pki::Profile;

#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub(crate) position: Position,
    pub(crate) metres_per_second: f64,
    pub(crate) heading_degrees: f64,
    /// In metres a second squared.
    pub(crate) acceleration: f64,
}

/// Each vehicle drives clockwise round its own ring road, at its own speed.
pub(crate) fn motion(profile: Profile, vehicle: usize, seconds: f64) -> Motion {
    const METRES_PER_DEGREE: f64 = 111_200.0;
    let (latitude, longitude): (f64, f64) =
        if profile == Profile::Us { (42.28, -83.74) } else { (48.14, 11.58) };
    let radius = 100.0 + (vehicle * 37 % 300) as f64;
    let speed = 8.0 + (vehicle % 12) as f64;
    let bearing = (vehicle as f64 + speed * seconds / radius) % TAU;
    let north = radius * bearing.cos() / METRES_PER_DEGREE;
    let east = radius * bearing.sin() / METRES_PER_DEGREE;
    let position =
        Position::from_degrees(latitude + north, longitude + east / latitude.to_radians().cos());
    Motion {
        position: position.expect("it is near a city"),
        metres_per_second: speed,
        heading_degrees: (bearing.to_degrees() + 90.0) % 360.0,
        acceleration: 0.0,
    }
}
