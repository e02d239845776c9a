//! Modular arithmetic in 32-bit words. Nothing here branches on a value.
//!
//! No operation is inlined: these processors have too few registers to gain, and little flash.

use crate::field::limbs::{self, Limbs, unrolled};
use crate::field::{Modulus, TableEntry, halves};

type Words = [u32; 8];

macro_rules! each_word {
    ($index:ident $body:block) => {
        unrolled!($index in [0, 1, 2, 3, 4, 5, 6, 7] $body)
    };
}

#[inline(always)]
fn split(limbs: &Limbs) -> Words {
    let mut words = [0; 8];
    each_word!(i { words[i] = (limbs[i / 2] >> (i % 2 * 32)) as u32 });
    words
}

#[inline(always)]
fn join(words: &Words) -> Limbs {
    let mut limbs = [0; 4];
    each_word!(i { limbs[i / 2] |= u64::from(words[i]) << (i % 2 * 32) });
    limbs
}

/// `a·b/R`, for a reduced `a` and any `b`.
#[inline(never)]
pub(in crate::field) fn multiply<M: Modulus>(a: &Limbs, b: &Limbs) -> Limbs {
    let a = split(a);
    let b = split(b);
    let mut product = [0; 16];
    for row in 0..8 {
        product[row + 8] = add_row::<M>(&mut product[row..], &a, b[row]);
    }
    let top = if M::IS_P256_PRIME { reduce_p256(&mut product) } else { reduce::<M>(&mut product) };
    let [_, _, _, _, _, _, _, _, high @ ..] = &product;
    reduce_once::<M>(high, top)
}

#[inline(always)]
pub(in crate::field) fn square<M: Modulus>(a: &Limbs) -> Limbs {
    multiply::<M>(a, a)
}

#[inline(always)]
pub(in crate::field) fn divide_by_r<M: Modulus>(a: &Limbs) -> Limbs {
    multiply::<M>(a, &[1, 0, 0, 0])
}

#[inline(never)]
pub(in crate::field) fn add<M: Modulus>(a: &Limbs, b: &Limbs) -> Limbs {
    let (sum, top) = add_words(&split(a), &split(b));
    reduce_once::<M>(&sum, top)
}

#[inline(never)]
pub(in crate::field) fn sub<M: Modulus>(a: &Limbs, b: &Limbs) -> Limbs {
    let (difference, borrow) = sub_words(&split(a), &split(b));
    join(&add_prime_if::<M>(&difference, borrow).0)
}

#[inline(never)]
pub(in crate::field) fn half<M: Modulus>(a: &Limbs) -> Limbs {
    let (even, top) = add_prime_if::<M>(&split(a), a[0] as u32 & 1);
    limbs::halve(&join(&even), top == 1)
}

/// The entry at `index`, found by reading every entry.
#[inline(always)]
pub(in crate::field) fn scan(table: &[TableEntry], index: u16) -> TableEntry {
    TableEntry([scan_coordinate::<0>(table, index), scan_coordinate::<1>(table, index)])
}

/// One coordinate fits the registers, and a multiply-add is one instruction where masking is two.
#[inline(never)]
fn scan_coordinate<const COORDINATE: usize>(table: &[TableEntry], index: u16) -> Limbs {
    let mut chosen = [0u32; 8];
    let mut distance = index as isize;
    for entry in table {
        let bit = limbs::opaque((distance == 0).into()) as u32;
        let words = split(&entry.0[COORDINATE]);
        each_word!(i { chosen[i] = chosen[i].wrapping_add(words[i].wrapping_mul(bit)) });
        distance = distance.wrapping_sub(1);
    }
    join(&chosen)
}

/// Adds `a·word` to the first eight words of `sum`, and returns the word that overflows.
#[inline(always)]
fn add_row<M: Modulus>(sum: &mut [u32], a: &Words, word: u32) -> u32 {
    let mut carry = 0;
    each_word!(i { (sum[i], carry) = multiply_add::<M>(a[i], word, sum[i], carry) });
    carry
}

/// The low and the high word of `a·b + c + d`.
#[inline(always)]
fn multiply_add<M: Modulus>(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
    #[cfg(umaal)]
    if !M::AVOIDS_LONG_MULTIPLY {
        return crate::field::arm::multiply_add(a, b, c, d);
    }
    let product =
        if M::AVOIDS_LONG_MULTIPLY { halves::product(a, b) } else { u64::from(a) * u64::from(b) };
    let total = product + u64::from(c) + u64::from(d);
    (total as u32, (total >> 32) as u32)
}

/// Adds the multiple of the prime that clears the low half, and returns the bit above the high one.
#[inline(always)]
fn reduce<M: Modulus>(product: &mut [u32; 16]) -> u32 {
    let mut top = false;
    for row in 0..8 {
        let factor = product[row].wrapping_mul(M::NEGATED_INVERSE as u32);
        let carry = add_row::<M>(&mut product[row..], &split(&M::PRIME), factor);
        (product[row + 8], top) = product[row + 8].carrying_add(carry, top);
    }
    top.into()
}

/// As [`reduce`] for 2^256 − 2^224 + 2^192 + 2^96 − 1, where each factor is the word that it
/// clears. The low half is left holding the factors.
#[inline(always)]
fn reduce_p256(product: &mut [u32; 16]) -> u32 {
    let mut carry = 0i64;
    #[inline(always)]
    fn factor(product: &[u32; 16], column: usize, below: usize) -> i64 {
        if column.wrapping_sub(below) < 8 { product[column - below].into() } else { 0 }
    }
    unrolled!(column in [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] {
        carry += i64::from(product[column]) + factor(product, column, 3) + factor(product, column, 6);
        carry += factor(product, column, 8) - factor(product, column, 7);
        product[column] = carry as u32;
        carry >>= 32;
    });
    carry as u32
}

/// Reduces a 257-bit value below twice the prime.
#[inline(always)]
fn reduce_once<M: Modulus>(value: &Words, top: u32) -> Limbs {
    let (less, borrow) = sub_words(value, &split(&M::PRIME));
    join(&add_prime_if::<M>(&less, borrow & !top).0)
}

#[inline(always)]
fn add_prime_if<M: Modulus>(value: &Words, bit: u32) -> (Words, u32) {
    add_words(value, &split(&limbs::and(&M::PRIME, limbs::mask(bit == 1))))
}

#[inline(always)]
fn add_words(a: &Words, b: &Words) -> (Words, u32) {
    let mut sum = [0; 8];
    let mut carry = 0u64;
    each_word!(i {
        carry += u64::from(a[i]) + u64::from(b[i]);
        sum[i] = carry as u32;
        carry >>= 32;
    });
    (sum, carry as u32)
}

#[inline(always)]
fn sub_words(a: &Words, b: &Words) -> (Words, u32) {
    let mut difference = [0; 8];
    let mut borrow = 0i64;
    each_word!(i {
        borrow += i64::from(a[i]) - i64::from(b[i]);
        difference[i] = borrow as u32;
        borrow >>= 32;
    });
    (difference, borrow as u32 & 1)
}
