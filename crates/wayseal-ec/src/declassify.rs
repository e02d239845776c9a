//! The one way from a secret to a branch.

use core::hint::black_box;

/// Marks the places where a fact that follows from secrets may steer a branch: that a value is
/// valid, or that an event of negligible probability has happened. The constant-time check allows
/// a branch here and nowhere else.
#[doc(hidden)]
#[inline(never)]
pub fn declassify(fact: bool) -> bool {
    // Two types, so that the arms cannot be merged into a copy of `fact`.
    if fact { black_box(1u8) != 0 } else { black_box(0u32) != 0 }
}
