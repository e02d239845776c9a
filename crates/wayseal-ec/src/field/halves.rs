//! Long products from 16-bit halves. The Cortex-M3's long multiply ends early on small operands, and
//! its short one does not.

use super::limbs::opaque;

#[inline(always)]
pub(super) fn product(a: u32, b: u32) -> u64 {
    // Hidden, or the optimiser would recognise the long product and use it after all.
    let halves =
        |word: u32| (opaque((word & 0xffff) as isize) as u32, opaque((word >> 16) as isize) as u32);
    let (a_low, a_high) = halves(a);
    let (b_low, b_high) = halves(b);
    let outer = u64::from(a_high.wrapping_mul(b_high)) << 32 | u64::from(a_low.wrapping_mul(b_low));
    let middle = u64::from(a_low.wrapping_mul(b_high)) + u64::from(a_high.wrapping_mul(b_low));
    outer + (middle << 16)
}

#[inline(never)]
pub(super) fn signed_product(a: isize, b: isize) -> i64 {
    let excess = (a >> 31 & b).wrapping_add(b >> 31 & a);
    (product(a as u32, b as u32) as i64).wrapping_sub((excess as i64) << 32)
}
