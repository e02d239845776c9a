//! Montgomery arithmetic in assembly, for the 32-bit Arm processors that have `umaal`.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use crypto_bigint::Uint;
use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};

// The name of an ARMv6 target does not tell the assembler its instructions.
#[cfg(armv6)]
core::arch::global_asm!(".arch armv6", include_str!("arm.s"), options(raw));
#[cfg(not(armv6))]
core::arch::global_asm!(include_str!("arm.s"), options(raw));

macro_rules! operations {
    ($($name:ident = $short:ident, $long:ident;)*) => {$(
        #[inline(always)]
        #[allow(clippy::unnecessary_cast, reason = "the width of a word depends on the target")]
        pub(super) fn $name<M: ConstMontyParams<L>, const L: usize>(
            a: &ConstMontyForm<M, L>,
            b: &ConstMontyForm<M, L>,
        ) -> ConstMontyForm<M, L> {
            unsafe extern "C" {
                fn $short(out: *mut u32, a: *const u32, b: *const u32, p: *const u32, inverse: u32);
                fn $long(out: *mut u32, a: *const u32, b: *const u32, p: *const u32, inverse: u32);
            }
            const { assert!(matches!(size_of::<Uint<L>>(), 32 | 48)) };
            let routine = if size_of::<Uint<L>>() == 32 { $short } else { $long };
            let words = |number: &Uint<L>| number.as_words().as_ptr().cast();
            let modulus = const { M::PARAMS.modulus().as_ref() };
            let inverse = const { M::PARAMS.mod_neg_inv().0 as u32 };
            let mut out = MaybeUninit::<Uint<L>>::uninit();
            // SAFETY: the routine for this size keeps to the calling convention, reads one number
            // behind each input, and writes all of `out` and nothing else but its own stack frame.
            ConstMontyForm::from_montgomery(unsafe {
                let [a, b] = [words(a.as_montgomery()), words(b.as_montgomery())];
                routine(out.as_mut_ptr().cast(), a, b, words(modulus), inverse);
                out.assume_init()
            })
        }
    )*};
}

operations! {
    add = wayseal_montgomery_add_8, wayseal_montgomery_add_12;
    sub = wayseal_montgomery_sub_8, wayseal_montgomery_sub_12;
    mul = wayseal_montgomery_multiply_8, wayseal_montgomery_multiply_12;
}
