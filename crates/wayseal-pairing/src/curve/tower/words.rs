//! Montgomery arithmetic in machine words. Nothing here branches on a value.

use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};
use crypto_bigint::{Uint, Word};

/// All ones or all zeros, hidden from the optimiser so that it cannot become a branch.
#[inline(always)]
#[allow(unsafe_code)]
fn mask(set: bool) -> Word {
    let word = Word::from(set).wrapping_neg();
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    {
        let mut word = word;
        // SAFETY: the template is a comment, so no instruction runs and nothing changes.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        }
        word
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    core::hint::black_box(word)
}

/// On x86-64 only the intrinsics keep a carry chain whole when an operand is a constant.
#[inline(always)]
fn chain<const SUBTRACTS: bool, const L: usize>(
    mut a: [Word; L],
    b: &[Word; L],
) -> ([Word; L], bool) {
    let mut carry = false;
    for (a, &b) in a.iter_mut().zip(b) {
        #[cfg(target_arch = "x86_64")]
        {
            use core::arch::x86_64::{_addcarry_u64, _subborrow_u64};
            let step = if SUBTRACTS { _subborrow_u64 } else { _addcarry_u64 };
            carry = step(carry.into(), *a, b, a) != 0;
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            (*a, carry) =
                if SUBTRACTS { a.borrowing_sub(b, carry) } else { a.carrying_add(b, carry) };
        }
    }
    (a, carry)
}

#[inline(always)]
fn modulus<M: ConstMontyParams<L>, const L: usize>() -> [Word; L] {
    const { *M::PARAMS.modulus().as_ref().as_words() }
}

/// `a - b`, plus the modulus if that is negative.
#[inline(always)]
fn difference<M: ConstMontyParams<L>, const L: usize>(
    a: [Word; L],
    b: &[Word; L],
) -> ConstMontyForm<M, L> {
    let (difference, borrow) = chain::<true, L>(a, b);
    let mask = mask(borrow);
    let mut addend = modulus::<M, L>();
    addend.iter_mut().for_each(|word| *word &= mask);
    ConstMontyForm::from_montgomery(Uint::from_words(chain::<false, L>(difference, &addend).0))
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
pub(super) fn add<M: ConstMontyParams<L>, const L: usize>(
    a: &ConstMontyForm<M, L>,
    b: &ConstMontyForm<M, L>,
) -> ConstMontyForm<M, L> {
    let (sum, _) = chain::<false, L>(*a.as_montgomery().as_words(), b.as_montgomery().as_words());
    difference(sum, &modulus::<M, L>())
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
pub(super) fn sub<M: ConstMontyParams<L>, const L: usize>(
    a: &ConstMontyForm<M, L>,
    b: &ConstMontyForm<M, L>,
) -> ConstMontyForm<M, L> {
    difference(*a.as_montgomery().as_words(), b.as_montgomery().as_words())
}

/// Each row is reduced as it is added. With the modulus's top bit free, the sum needs no extra word.
#[inline]
pub(super) fn mul<M: ConstMontyParams<L>, const L: usize>(
    a: &ConstMontyForm<M, L>,
    b: &ConstMontyForm<M, L>,
) -> ConstMontyForm<M, L> {
    let p = modulus::<M, L>();
    let a = a.as_montgomery().as_words();
    let mut sum = [0; L];
    for &word in b.as_montgomery().as_words() {
        let (low, mut carry) = a[0].carrying_mul_add(word, sum[0], 0);
        let factor = low.wrapping_mul(const { M::PARAMS.mod_neg_inv().0 });
        let (_, mut other_carry) = factor.carrying_mul_add(p[0], low, 0);
        for i in 1..L {
            let column;
            (column, carry) = a[i].carrying_mul_add(word, sum[i], carry);
            (sum[i - 1], other_carry) = factor.carrying_mul_add(p[i], column, other_carry);
        }
        sum[L - 1] = carry.wrapping_add(other_carry);
    }
    difference(sum, &p)
}
