//! P-256's field in assembly, for the 32-bit Arm processors that have `umaal`: Cortex-M4 and M7, ARMv6
//! and ARMv7. Other primes go to the portable 32-bit code.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::TableEntry;
use super::limbs::Limbs;
use super::modulus::Modulus;
use super::portable::words32;

// The name of an ARMv6 target does not tell the assembler its instructions.
#[cfg(armv6)]
core::arch::global_asm!(
    ".arch armv6",
    include_str!("field.s"),
    include_str!("entries.s"),
    options(raw)
);
#[cfg(not(armv6))]
core::arch::global_asm!(include_str!("field.s"), include_str!("entries.s"), options(raw));

// SAFETY: each routine keeps to the calling convention, and touches only the 32 bytes behind each
// reference and its own stack frame.
unsafe extern "C" {
    #[link_name = "wayseal_p256_double"]
    pub(super) safe fn double(x: &mut Limbs, y: &mut Limbs, z: &mut Limbs);
    #[link_name = "wayseal_p256_add_distinct"]
    pub(super) safe fn add_distinct(
        x: &mut Limbs,
        y: &mut Limbs,
        z: &mut Limbs,
        other_x: &Limbs,
        other_y: &Limbs,
    );
}

macro_rules! operations {
    ($($name:ident($($input:ident),*) = $symbol:ident;)*) => {$(
        #[inline(always)]
        pub(super) fn $name<M: Modulus>($($input: &Limbs),*) -> Limbs {
            unsafe extern "C" {
                fn $symbol(out: &mut MaybeUninit<Limbs>, $($input: &Limbs),*);
            }
            if !M::IS_P256_PRIME {
                return words32::$name::<M>($($input),*);
            }
            let mut out = MaybeUninit::uninit();
            // SAFETY: the routine keeps to the calling convention, reads 32 bytes of each input,
            // and writes all 32 of `out` and nothing else but its own stack frame.
            unsafe {
                $symbol(&mut out, $($input),*);
                out.assume_init()
            }
        }
    )*};
}

operations! {
    multiply(a, b) = wayseal_p256_multiply;
    square(a) = wayseal_p256_square;
    add(a, b) = wayseal_p256_add;
    sub(a, b) = wayseal_p256_sub;
    half(a) = wayseal_p256_half;
}

#[inline(always)]
pub(super) fn divide_by_r<M: Modulus>(a: &Limbs) -> Limbs {
    multiply::<M>(a, &[1, 0, 0, 0])
}

/// The entry at `index`, found by reading every entry. There are at most 128.
#[inline(always)]
pub(super) fn scan(table: &[TableEntry], index: u16) -> TableEntry {
    unsafe extern "C" {
        fn wayseal_p256_scan(out: &mut Limbs, first: *const Limbs, end: *const Limbs, index: u32);
    }
    debug_assert!(table.len() <= 128);
    let mut entry = table[0];
    let range = table.as_ptr_range();
    for (coordinate, out) in entry.0.iter_mut().enumerate() {
        let first = range.start.cast::<Limbs>().wrapping_add(coordinate);
        // SAFETY: the routine reads that coordinate of each entry before `end`, of which there is at
        // least one, and writes only `out`.
        unsafe { wayseal_p256_scan(out, first, range.end.cast(), index.into()) };
    }
    entry
}

/// The low and the high word of `a·b + c + d`.
#[inline(always)]
pub(super) fn multiply_add(a: u32, b: u32, mut c: u32, mut d: u32) -> (u32, u32) {
    // SAFETY: the instruction changes only its first two registers.
    unsafe {
        core::arch::asm!("umaal {}, {}, {}, {}", inout(reg) c, inout(reg) d, in(reg) a, in(reg) b,
            options(pure, nomem, nostack, preserves_flags));
    }
    (c, d)
}
