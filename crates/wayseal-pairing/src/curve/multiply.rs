//! Multiplication by scalars, written once for all groups.

use alloc::vec::Vec;
use core::ops::{Add, Neg};

use crypto_bigint::U256;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Curve, Element, Scalar};

/// Fixed 4-bit windows that read the whole table. It never negates, so it also serves to test
/// membership in GT.
pub(super) fn constant_time<C: Curve, E: Element<C>>(element: E, scalar: Scalar<C>) -> E {
    let mut table = Zeroizing::new([E::default(); 16]);
    (1..16).for_each(|i| table[i] = table[i - 1] + element);
    let bytes = scalar.little_endian();
    let mut sum = E::default();
    for digit in bytes.iter().rev().flat_map(|byte| [byte >> 4, byte & 15]) {
        let mut addend = E::default();
        (0..).zip(&*table).for_each(|(i, entry)| addend.conditional_assign(entry, digit.ct_eq(&i)));
        sum = (0..4).fold(sum, |sum, _| sum.double()) + addend;
    }
    sum
}

/// Whether the group order times `element` is the identity.
pub(super) fn is_in_subgroup<C: Curve, E: Element<C>>(element: E) -> bool {
    constant_time::<C, E>(element, -Scalar::from(1)) + element == E::default()
}

/// Up to 8 bits of a little-endian number.
fn window(bytes: &[u8; 32], bit: usize, width: usize) -> usize {
    let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
    usize::from(u16::from_le_bytes([byte(bit / 8), byte(bit / 8 + 1)])) >> (bit % 8)
        & ((1 << width) - 1)
}

/// Every multiple of one point that a 6-bit window of a scalar can stand for.
pub(crate) struct Table<C: Curve>(Vec<[C::G1; 64]>);

impl<C: Curve> Table<C> {
    pub(crate) fn new(mut base: C::G1) -> Self {
        let rows = (0..256).step_by(6).map(|_| {
            let mut row = [C::G1::default(); 64];
            (1..64).for_each(|i| row[i] = row[i - 1] + base);
            base = row[32].double();
            row
        });
        Self(rows.collect())
    }

    pub(crate) fn times_vartime(&self, scalar: Scalar<C>) -> C::G1 {
        let bytes = scalar.little_endian();
        (0..)
            .step_by(6)
            .zip(&self.0)
            .fold(C::G1::default(), |sum, (bit, row)| sum + row[window(&bytes, bit, 6)])
    }
}

/// The width-5 non-adjacent form. Scalars are below 2^255, so a carry never leaves it.
fn odd_digits_vartime(integer: &U256) -> [i8; 256] {
    let bytes = integer.to_le_bytes().into();
    let mut digits = [0; 256];
    let mut bit = 0;
    let mut carry = 0;
    while bit <= integer.bit_width_vartime() as usize || carry > 0 {
        let value = window(&bytes, bit, 5) as i8 + carry;
        if value % 2 == 0 {
            bit += 1;
        } else {
            carry = i8::from(value > 16);
            digits[bit] = value - 32 * carry;
            bit += 5;
        }
    }
    digits
}

/// What sums of public multiples need of G1.
pub trait Summable: Sized {
    /// A point in the form that is cheapest to add.
    type Addend: Copy + Neg<Output = Self::Addend>;
    /// A factor near the root of the group order, if [`Self::images`] multiplies by one cheaply.
    const EIGENVALUE: Option<u128> = None;

    fn addends(points: [Self; 8]) -> [Self::Addend; 8];
    fn plus_vartime(self, addend: Self::Addend) -> Self;

    fn images(addends: [Self::Addend; 8]) -> [Self::Addend; 8] {
        addends
    }
}

/// A point that is to be multiplied, in constant time or not.
pub(crate) trait Base<C: Curve> {
    fn new(point: C::G1) -> Self;
    /// Of at most `N` terms.
    fn sum<'a, const N: usize>(terms: impl IntoIterator<Item = (Scalar<C>, &'a Self)>) -> C::G1
    where
        Self: 'a;
}

/// For secret scalars.
pub(crate) struct Plain<C: Curve>(C::G1);

impl<C: Curve> Base<C> for Plain<C> {
    fn new(point: C::G1) -> Self {
        Self(point)
    }

    fn sum<'a, const N: usize>(terms: impl IntoIterator<Item = (Scalar<C>, &'a Self)>) -> C::G1 {
        terms.into_iter().map(|(scalar, base)| base.0 * scalar).reduce(Add::add).unwrap_or_default()
    }
}

/// For public scalars: a point's odd multiples up to 15.
pub(crate) struct MultiplesVartime<C: Curve>([<C::G1 as Summable>::Addend; 8]);

impl<C: Curve> Base<C> for MultiplesVartime<C> {
    #[inline(never)]
    fn new(point: C::G1) -> Self {
        let mut odd = [point; 8];
        let twice = point.double();
        (1..8).for_each(|i| odd[i] = odd[i - 1] + twice);
        Self(C::G1::addends(odd))
    }

    /// Straus's method. With an endomorphism, each scalar is split into two of half the length
    /// (Gallant, Lambert and Vanstone).
    #[inline(never)]
    fn sum<'a, const N: usize>(terms: impl IntoIterator<Item = (Scalar<C>, &'a Self)>) -> C::G1 {
        let eigenvalue = C::G1::EIGENVALUE.and_then(|it| U256::from_u128(it).to_nz().into_option());
        let mut lows = heapless::Vec::<_, N>::new();
        let mut highs = heapless::Vec::<_, N>::new();
        for (scalar, Self(odd)) in terms {
            let mut low = U256::from_le_slice(&*scalar.little_endian());
            if let Some(eigenvalue) = eigenvalue.filter(|_| low.bit_width_vartime() > 128) {
                let high;
                (high, low) = low.div_rem_vartime(&eigenvalue);
                highs.extend([(odd_digits_vartime(&high), C::G1::images(*odd))]);
            }
            lows.extend([(odd_digits_vartime(&low), odd)]);
        }
        let lanes = || {
            let lows = lows.iter().map(|(digits, odd)| (digits, *odd));
            lows.chain(highs.iter().map(|(digits, odd)| (digits, odd)))
        };
        let top = lanes().filter_map(|(digits, _)| digits.iter().rposition(|&it| it != 0));
        let mut sum = C::G1::default();
        for bit in (0..=top.max().unwrap_or(0)).rev() {
            sum = sum.double();
            for (digits, odd) in lanes().filter(|(digits, _)| digits[bit] != 0) {
                let multiple = odd[usize::from(digits[bit].unsigned_abs() / 2)];
                sum = sum.plus_vartime(if digits[bit] > 0 { multiple } else { -multiple });
            }
        }
        sum
    }
}

/// A sum of multiples of public points. `LANES` terms at a time share their doublings.
pub(crate) fn sum_vartime<C: Curve, const LANES: usize>(
    terms: impl IntoIterator<Item = (Scalar<C>, C::G1)>,
) -> C::G1 {
    let mut terms =
        terms.into_iter().map(|(scalar, point)| (scalar, Base::<C>::new(point))).peekable();
    let mut total = C::G1::default();
    while terms.peek().is_some() {
        let lanes: heapless::Vec<_, LANES> = terms.by_ref().take(LANES).collect();
        total = total
            + MultiplesVartime::sum::<LANES>(lanes.iter().map(|(scalar, base)| (*scalar, base)));
    }
    total
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha20Rng;
    use rand_core::SeedableRng;

    use super::*;
    use crate::curve::Point;

    fn sums_agree<C: Curve>() {
        let rng = &mut ChaCha20Rng::seed_from_u64(1);
        let point = C::G1::generator() * Scalar::random(rng);
        let edges = [0, 1, 15, 16, 17, 31, u128::MAX].map(Scalar::from);
        let random = [(); 20].map(|()| Scalar::random(rng));
        let table = Table::new(point);
        for scalar in edges.into_iter().chain(edges.map(|it| -it)).chain(random) {
            assert!(sum_vartime::<C, 1>([(scalar, point)]) == point * scalar);
            assert!(constant_time::<C, _>(point, scalar) == point * scalar);
            assert!(table.times_vartime(scalar) == point * scalar);
            // Equal, opposite and identity terms, across two rounds of lanes.
            let terms = [point, point, -point, C::G1::default(), point].map(|it| (scalar, it));
            assert!(sum_vartime::<C, 3>(terms) == (point * scalar).double());
        }
    }

    #[test]
    fn sums_agree_with_single_multiplications() {
        sums_agree::<crate::Bls12381>();
        sums_agree::<crate::Bn254>();
    }
}
