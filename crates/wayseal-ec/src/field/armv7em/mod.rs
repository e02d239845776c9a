//! P-256's field in Armv7E-M assembly. Other primes go to the portable 32-bit code.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::limbs::Limbs;
use super::modulus::Modulus;
use super::portable::words32;
pub(super) use super::portable::words32::scan;

core::arch::global_asm!(include_str!("p256.s"), options(raw));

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
