//! The one place where a fact about secrets may steer a branch.

use core::hint::black_box;

use subtle::Choice;

/// For facts that become public anyway, such as that a key is well formed.
#[inline(never)]
pub(crate) fn declassify(fact: Choice) -> bool {
    // Two types, so that the arms cannot be merged into a copy of `fact`.
    if fact.unwrap_u8() != 0 { black_box(1u8) != 0 } else { black_box(0u32) != 0 }
}
