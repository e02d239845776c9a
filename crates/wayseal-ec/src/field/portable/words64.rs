//! Modular arithmetic in 64-bit words. Nothing here branches on a value.

use crate::field::limbs::{self, Limbs, add_word};
use crate::field::{Modulus, TableEntry};

/// `a·b/R`, for a reduced `a` and any `b`.
#[inline(always)]
pub(in crate::field) fn multiply<M: Modulus>(a: &Limbs, b: &Limbs) -> Limbs {
    reduce_product::<M>(product(a, b))
}

#[inline(always)]
pub(in crate::field) fn square<M: Modulus>(a: &Limbs) -> Limbs {
    reduce_product::<M>(product_with_itself(a))
}

#[inline(always)]
pub(in crate::field) fn divide_by_r<M: Modulus>(a: &Limbs) -> Limbs {
    reduce_product::<M>((*a, [0; 4]))
}

#[inline(always)]
pub(in crate::field) fn add<M: Modulus>(a: &Limbs, b: &Limbs) -> Limbs {
    let (sum, top) = limbs::add(a, b);
    let (less, borrow) = limbs::sub(&sum, &M::PRIME);
    let too_far = limbs::opaque(limbs::sub_word(top.into(), 0, borrow).0 as isize) as u64;
    limbs::add(&less, &limbs::and(&M::PRIME, too_far)).0
}

#[inline(always)]
pub(in crate::field) fn sub<M: Modulus>(a: &Limbs, b: &Limbs) -> Limbs {
    let (difference, borrow) = limbs::sub(a, b);
    limbs::add(&difference, &limbs::and(&M::PRIME, limbs::mask(borrow))).0
}

#[inline(always)]
pub(in crate::field) fn half<M: Modulus>(a: &Limbs) -> Limbs {
    let (even, top) = limbs::add(a, &limbs::and(&M::PRIME, limbs::mask(a[0] & 1 == 1)));
    limbs::halve(&even, top)
}

/// Divides by R a value below `R·PRIME`.
#[inline(always)]
fn reduce_product<M: Modulus>((low, high): (Limbs, Limbs)) -> Limbs {
    let low = reduce_word::<M>(&reduce_word::<M>(&reduce_word::<M>(&reduce_word::<M>(&low))));
    add::<M>(&low, &high)
}

/// Adds the multiple of the prime that clears the lowest word, and drops that word.
#[inline(always)]
fn reduce_word<M: Modulus>(value: &Limbs) -> Limbs {
    if M::IS_P256_PRIME {
        // The factor is the lowest word itself, and the prime's low half is 2^96 − 1.
        let [factor, a, b, c] = *value;
        let (low, high) = factor.carrying_mul(M::PRIME[3], 0);
        return limbs::add(&[a, b, c, 0], &[factor << 32, factor >> 32, low, high]).0;
    }
    let mut sum = *value;
    let top = add_row(&mut sum, &M::PRIME, value[0].wrapping_mul(M::NEGATED_INVERSE));
    [sum[1], sum[2], sum[3], top]
}

/// Adds `a·word` to `sum`, and returns the word that overflows.
#[inline(always)]
fn add_row(sum: &mut Limbs, a: &Limbs, word: u64) -> u64 {
    let (l0, h0) = a[0].carrying_mul(word, 0);
    let (l1, h1) = a[1].carrying_mul(word, 0);
    let (l2, h2) = a[2].carrying_mul(word, 0);
    let (l3, h3) = a[3].carrying_mul(word, 0);
    let (row, carry) = limbs::add(&[l1, l2, l3, 0], &[h0, h1, h2, h3]);
    debug_assert!(!carry);
    let (low, carry) = limbs::add(sum, &[l0, row[0], row[1], row[2]]);
    *sum = low;
    add_word(row[3], 0, carry).0
}

/// The full product, as its low and high halves.
#[inline(always)]
fn product(a: &Limbs, b: &Limbs) -> (Limbs, Limbs) {
    let mut low = [0; 4];
    let mut window = [0; 4];
    for i in 0..4 {
        let top = add_row(&mut window, a, b[i]);
        low[i] = window[0];
        window = [window[1], window[2], window[3], top];
    }
    (low, window)
}

/// As [`product`], in 10 word products instead of 16.
#[inline(always)]
fn product_with_itself(a: &Limbs) -> (Limbs, Limbs) {
    let product = |i: usize, j: usize| a[i].carrying_mul(a[j], 0);
    let (t1, h01) = product(0, 1);
    let (l02, h02) = product(0, 2);
    let (l03, h03) = product(0, 3);
    let (l12, h12) = product(1, 2);
    let (l13, h13) = product(1, 3);
    let (l23, h23) = product(2, 3);
    let ([t2, t3, t4, t5], carry) = limbs::add(&[h01, h02, h03, h13], &[l02, l03, l13, l23]);
    let t6 = add_word(h23, 0, carry).0;
    let ([t3, t4, t5, t6], _) = limbs::add(&[t3, t4, t5, t6], &[l12, h12, 0, 0]);

    let ([t1, t2, t3, t4], carry) = limbs::add(&[t1, t2, t3, t4], &[t1, t2, t3, t4]);
    let (t5, carry) = add_word(t5, t5, carry);
    let (t6, t7) = add_word(t6, t6, carry);

    let (l0, h0) = product(0, 0);
    let (l1, h1) = product(1, 1);
    let (l2, h2) = product(2, 2);
    let (l3, h3) = product(3, 3);
    let ([t1, t2, t3, t4], carry) = limbs::add(&[t1, t2, t3, t4], &[h0, l1, h1, l2]);
    let (t5, carry) = add_word(t5, h2, carry);
    let (t6, carry) = add_word(t6, l3, carry);
    let (t7, _) = add_word(t7.into(), h3, carry);
    ([l0, t1, t2, t3], [t4, t5, t6, t7])
}

/// The entry at `index`, found by reading every entry.
#[inline(always)]
pub(in crate::field) fn scan(table: &[TableEntry], index: u16) -> TableEntry {
    let mut chosen = TableEntry::EMPTY;
    for (position, entry) in (0..).zip(table) {
        let mask = limbs::mask(position == index);
        for (chosen, word) in chosen.0.as_flattened_mut().iter_mut().zip(entry.0.as_flattened()) {
            *chosen |= word & mask;
        }
    }
    chosen
}
