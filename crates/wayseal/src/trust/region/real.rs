//! The real functions that regions need. Angles are in the tenths of a microdegree that positions use.
//!
//! Whole units reduce to a quadrant exactly, which spares a controller 9 KiB of general-purpose code.

use core::f64::consts::FRAC_PI_2;

pub(super) const QUARTER_TURN: i32 = 900_000_000;
const RADIANS_PER_UNIT: f64 = FRAC_PI_2 / QUARTER_TURN as f64;

/// For `x` that is not negative.
pub(super) fn sqrt(x: f64) -> f64 {
    // Halving the exponent is within 7%, and each of Newton's steps squares the error.
    let guess = f64::from_bits((x.to_bits() >> 1) + (1023 << 51));
    (0..4).fold(guess, |root, _| (root + x / root) / 2.0)
}

/// The sine and the cosine.
pub(super) fn sin_cos(angle: i32) -> (f64, f64) {
    let x = f64::from(angle.rem_euclid(QUARTER_TURN)) * RADIANS_PER_UNIT;
    let mut sin = 1.0;
    let mut cos = 1.0;
    // Taylor's series, from the first term that is too small to matter.
    for term in (1..12).rev() {
        sin = 1.0 - sin * x * x / f64::from(2 * term * (2 * term + 1));
        cos = 1.0 - cos * x * x / f64::from(2 * term * (2 * term - 1));
    }
    sin *= x;
    for _ in 0..angle.div_euclid(QUARTER_TURN).rem_euclid(4) {
        (sin, cos) = (cos, -sin);
    }
    (sin, cos)
}

/// The angle from the x axis to the point, up to half a turn either way.
pub(super) fn angle_towards(x: f64, y: f64) -> i32 {
    let length = sqrt(x * x + y * y);
    let mut angle = if x < 0.0 { 3 } else { 1 } * (QUARTER_TURN / 2) * if y < 0.0 { -1 } else { 1 };
    // Each step adds the sine of the error, which leaves a sixth of its cube.
    for _ in 0..3 {
        let (sin, cos) = sin_cos(angle);
        let error = (y * cos - x * sin) / length / RADIANS_PER_UNIT;
        angle = angle.saturating_add((error + 0.5f64.copysign(error)) as i32);
    }
    angle
}

#[test]
fn they_agree_with_the_standard_library() {
    for angle in
        (-2 * QUARTER_TURN + 1..=2 * QUARTER_TURN).rev().step_by(1_234_567).chain([0, QUARTER_TURN])
    {
        let (sin, cos) = (f64::from(angle) * RADIANS_PER_UNIT).sin_cos();
        let ours = sin_cos(angle);
        assert!((ours.0 - sin).abs() < 1e-15 && (ours.1 - cos).abs() < 1e-15, "{angle}");
        assert!((sqrt(sin * sin) - sin.abs()).abs() < 1e-15, "{angle}");
        assert_eq!(angle_towards(3.0 * cos, 3.0 * sin), angle);
    }
}
