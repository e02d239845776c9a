//! One sum of many multiples of public points.
//!
//! Each 4-bit window has its own affine accumulator, so the additions for one point are independent
//! and share an inversion, and all points share one chain of doublings at the end.

use super::recode::{self, Digits, SignedBits};
use super::window;
use crate::field::limbs::Limbs;
use crate::field::{Field, Kernel, LaneMask, MAX_LANES, Modulus, Residue, TableEntry, Unreduced};
use crate::point::{Affine, Jacobian, add_to_each_vartime};

const WIDTH: usize = 4;
const MULTIPLES: usize = 1 << (WIDTH - 1);
/// Accumulators for as many groups of points as fit.
const ACCUMULATORS: usize = 128;
const MAX_SETS: usize = ACCUMULATORS / Weight::WINDOWS;
/// The most terms in a sum where the stack is small.
pub(crate) const SMALL_STACK_TERMS: usize = 6;

/// A random multiplier: one of the 2^128 odd integers between −2^128 and 2^128.
/// Bit i of the value stands for ±2^i, so it needs no recoding.
#[derive(Clone, Copy)]
pub(crate) struct Weight(u128);

impl Weight {
    pub(crate) fn random(rng: &mut dyn rand_core::CryptoRng) -> Self {
        Self(u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64()))
    }

    pub(crate) fn bits(self) -> SignedBits {
        SignedBits::from_bits(self.0)
    }

    /// Its negative, reduced.
    #[cfg(feature = "alloc")]
    pub(crate) fn negated_integer(self, order: &Limbs) -> Limbs {
        use crate::field::limbs;
        let widened = |bits: u128| [bits as u64, (bits >> 64) as u64, 0, 0];
        let (difference, borrow) = limbs::sub(&widened(!self.0), &widened(self.0));
        limbs::add(&difference, &limbs::and(order, limbs::mask(borrow))).0
    }

    pub(crate) fn to_scalar<M: Modulus>(self) -> Residue<M> {
        // Σ ±2^i is twice the positive bits, minus 2^128 − 1.
        let all_ones = const {
            Residue::from_hex("00000000000000000000000000000000ffffffffffffffffffffffffffffffff")
        };
        Residue::from_integer(&[
            (self.0 << 1) as u64,
            (self.0 >> 63) as u64,
            (self.0 >> 127) as u64,
            0,
        ]) - all_ones
    }
}

trait Multiplier: Copy {
    const WINDOWS: usize;
    fn digits(self, order: &Limbs) -> Digits;
}

impl Multiplier for Weight {
    const WINDOWS: usize = 128 / WIDTH;

    fn digits(self, _: &Limbs) -> Digits {
        self.bits().windows(WIDTH, Self::WINDOWS)
    }
}

impl Multiplier for Limbs {
    const WINDOWS: usize = 256 / WIDTH;

    fn digits(self, order: &Limbs) -> Digits {
        SignedBits::new(&self, order, 256).windows(WIDTH, Self::WINDOWS)
    }
}

/// Two points with the same x met. Chosen inputs can cause that, and the caller must then do without.
pub(crate) struct Exceptional;

/// The sum of all terms. A list that is not empty must fill the lanes of the back end at least once.
pub(crate) struct MultiSum<'a> {
    pub(crate) full: &'a [(TableEntry, Limbs)],
    pub(crate) weighted: &'a [(TableEntry, Weight)],
    pub(crate) order: &'a Limbs,
}

impl<M: Modulus> Kernel<M> for MultiSum<'_> {
    /// The lanes' sums, still to be added up.
    type Output = Result<heapless::Vec<Jacobian<Residue<M>>, MAX_LANES>, Exceptional>;

    fn run<F: Field<Modulus = M>, const N: usize>(self) -> Self::Output {
        if crate::HAS_SMALL_STACK {
            return Ok(self.interleaved_vartime::<F>().lanes());
        }
        let mut full = heapless::Vec::new();
        let mut weighted = heapless::Vec::new();
        sum_by_window::<F, _>(&mut full, self.full, self.order)?;
        sum_by_window::<F, _>(&mut weighted, self.weighted, self.order)?;
        let (longer, shorter) =
            if full.is_empty() { (&mut weighted, &full) } else { (&mut full, &weighted) };
        add_all(&mut longer[..shorter.len()], shorter)?;
        Ok(match longer.len() {
            0 => heapless::Vec::new(),
            windows => super::sum::horner_vartime(windows, WIDTH, |window| &longer[window]).lanes(),
        })
    }
}

impl MultiSum<'_> {
    /// The sum of at most [`SMALL_STACK_TERMS`] terms in one lane, with one accumulator (Straus).
    #[inline(never)]
    fn interleaved_vartime<F: Field>(self) -> Jacobian<F> {
        let mut multiples = heapless::Vec::<[Affine<F>; MULTIPLES], SMALL_STACK_TERMS>::new();
        let mut digits = heapless::Vec::<[u8; Limbs::WINDOWS], SMALL_STACK_TERMS>::new();
        let mut add_term = |point: &TableEntry, windows: &Digits| {
            window::odd_multiples_vartime::<F, MULTIPLES, 1>(
                &mut multiples,
                &[F::gather(|_| point, 0)],
            );
            digits.extend([windows.map(|digit| digit as u8)]);
        };
        self.full.iter().for_each(|(point, it)| add_term(point, &it.digits(self.order)));
        self.weighted.iter().for_each(|(point, it)| add_term(point, &it.digits(self.order)));
        let mut sum = Jacobian { x: F::one(), y: F::one(), z: F::splat(Residue::ZERO) };
        for window in (0..Limbs::WINDOWS).rev() {
            if sum.z.zero_lanes() == 0 {
                (0..WIDTH).for_each(|_| sum.double());
            }
            let terms = if window < Weight::WINDOWS { digits.len() } else { self.full.len() };
            for (multiples, digits) in multiples.iter().zip(&digits).take(terms) {
                let (index, negate) = recode::split_lanes::<F>(|_| digits[window].into(), WIDTH);
                sum.add_vartime(&F::reduce_both(F::pick_vartime(multiples, &index, negate)));
            }
        }
        sum
    }
}

fn add_all<F: Field>(sums: &mut [Affine<F>], addends: &[Affine<F>]) -> Result<(), Exceptional> {
    let mut result = Ok(());
    if !sums.is_empty() {
        add_to_each_vartime::<F, ACCUMULATORS>(
            sums,
            #[inline(always)]
            |i| (addends[i].0.into(), addends[i].1.into()),
            drop,
            |_, _| result = Err(Exceptional),
        );
    }
    result
}

/// Leaves in `sums`, for each window, the sum over all terms of their digit times their point.
fn sum_by_window<F: Field, K: Multiplier>(
    sums: &mut heapless::Vec<Affine<F>, ACCUMULATORS>,
    terms: &[(TableEntry, K)],
    order: &Limbs,
) -> Result<(), Exceptional> {
    if terms.is_empty() {
        return Ok(());
    }
    debug_assert!(terms.len() >= F::LANES);
    // The first step starts the accumulators, so it takes only full groups.
    let mut sets = (ACCUMULATORS / K::WINDOWS).min(terms.len() / F::LANES);
    for step in terms.chunks(sets * F::LANES) {
        let mut points = heapless::Vec::<Affine<F>, MAX_SETS>::new();
        F::compiled(
            #[inline(always)]
            || {
                for group in step.chunks(F::LANES) {
                    points.extend([F::gather(|lane| &recode::of_lane(group, lane).0, 0)]);
                }
            },
        );
        let mut multiples = heapless::Vec::<_, MAX_SETS>::new();
        window::odd_multiples_vartime::<F, MULTIPLES, MAX_SETS>(&mut multiples, &points);
        let digits: heapless::Vec<Digits, { MAX_SETS * MAX_LANES }> =
            step.iter().map(|term| term.1.digits(order)).collect();
        let addends = Addends { multiples: &multiples, digits: &digits, windows: K::WINDOWS };
        if sums.is_empty() {
            F::compiled(
                #[inline(always)]
                || {
                    for i in 0..sets * K::WINDOWS {
                        sums.extend([F::reduce_both(addends.get(i))]);
                    }
                },
            );
        } else {
            addends.add_to(&mut sums[..points.len() * K::WINDOWS])?;
        }
    }
    while sets > 1 {
        let (kept, folded) = sums.split_at_mut(sets.div_ceil(2) * K::WINDOWS);
        add_all(&mut kept[..folded.len()], folded)?;
        sets = sets.div_ceil(2);
        sums.truncate(sets * K::WINDOWS);
    }
    Ok(())
}

/// What one step adds: for each group of points in turn, a point for each window.
struct Addends<'a, F> {
    multiples: &'a [[Affine<F>; MULTIPLES]],
    digits: &'a [Digits],
    /// A power of two.
    windows: usize,
}

impl<F: Field> Addends<'_, F> {
    #[inline(always)]
    fn get(&self, i: usize) -> Unreduced<F> {
        let group = i >> self.windows.trailing_zeros();
        let window = i & (self.windows - 1);
        let digit = |lane| recode::of_lane(self.digits, group * F::LANES + lane)[window];
        let (index, negate) = recode::split_lanes::<F>(digit, WIDTH);
        F::pick_vartime(&self.multiples[group], &index, negate)
    }

    fn add_to(&self, sums: &mut [Affine<F>]) -> Result<(), Exceptional> {
        // No digit is zero, so lanes that the last group leaves empty get their old sums back.
        let last_group = sums.len() - self.windows;
        let in_use = self.digits.len() % F::LANES;
        let empty = if in_use == 0 { 0 } else { LaneMask::MAX << in_use };
        let mut before = heapless::Vec::<_, { Limbs::WINDOWS }>::new();
        before.extend(sums[last_group..].iter().take_while(|_| empty != 0).copied());
        let mut result = Ok(());
        add_to_each_vartime::<F, ACCUMULATORS>(
            sums,
            #[inline(always)]
            |i| self.get(i),
            drop,
            |i, lanes| {
                if i < last_group || lanes & !empty != 0 {
                    result = Err(Exceptional);
                }
            },
        );
        F::compiled(
            #[inline(always)]
            || {
                for (sum, before) in sums[last_group..].iter_mut().zip(&before) {
                    *sum = (F::select(empty, before.0, sum.0), F::select(empty, before.1, sum.1));
                }
            },
        );
        result
    }
}
