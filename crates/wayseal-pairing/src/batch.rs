//! Checks many equations e(signature, Q) = e(point, key) with one product of pairings.

use alloc::vec;
use alloc::vec::Vec;

use crate::curve::{Point, Scalar, cancel, sum_vartime};
use crate::{Curve, Rng};

/// Larger batches gain little, and take longer to search for bad items.
const MAX_BATCH: usize = 256;
/// How many points share their doublings.
const LANES: usize = 32;

/// The point is `base` plus the `multiples`, which stay apart so that a batch can fold its weights in.
pub(crate) struct Equation<'a, C: Curve> {
    pub(crate) signature: C::G1,
    pub(crate) base: C::G1,
    pub(crate) multiples: Vec<(Scalar<C>, C::G1)>,
    pub(crate) key: &'a C::G2,
}

impl<C: Curve> Equation<'_, C> {
    pub(crate) fn holds(&self) -> bool {
        let multiples = self.multiples.iter().map(|&(scalar, point)| point * scalar);
        let point = multiples.fold(self.base, |sum, multiple| sum + multiple);
        is_signature::<C>(self.signature, point, *self.key)
    }
}

pub(crate) fn is_signature<C: Curve>(signature: C::G1, point: C::G1, key: C::G2) -> bool {
    cancel::<C>(&[(-signature, C::G2::generator()), (point, key)])
}

/// Whether each equation holds. A bad one passes with a probability near 2^-128, and only a check
/// of its own rejects one.
pub(crate) fn verify_vartime<C: Curve>(equations: &[Equation<C>], rng: Rng) -> Vec<bool> {
    let mut holds = vec![true; equations.len()];
    for (equations, holds) in equations.chunks(MAX_BATCH).zip(holds.chunks_mut(MAX_BATCH)) {
        sift(equations, holds, false, rng);
    }
    holds
}

/// Finds the bad equations by halving, and returns whether there was one.
fn sift<C: Curve>(equations: &[Equation<C>], holds: &mut [bool], has_bad: bool, rng: Rng) -> bool {
    if equations.len() <= if has_bad { 3 } else { 1 } {
        equations.iter().zip(&mut *holds).for_each(|(equation, holds)| *holds = equation.holds());
        return holds.contains(&false);
    }
    if !has_bad {
        return !weighted_sum_holds(equations, rng) && sift(equations, holds, true, rng);
    }
    let (left, right) = equations.split_at(equations.len() / 2);
    let (left_holds, right_holds) = holds.split_at_mut(left.len());
    let is_found = sift(left, left_holds, false, rng);
    // Where most are bad, more halving would only add to the single checks.
    if 2 * left_holds.iter().filter(|&&holds| !holds).count() > left.len() {
        right.iter().zip(right_holds).for_each(|(equation, holds)| *holds = equation.holds());
        return true;
    }
    sift(right, right_holds, !is_found, rng) | is_found
}

fn weighted_sum_holds<C: Curve>(equations: &[Equation<C>], rng: Rng) -> bool {
    let mut rest: Vec<_> = equations.iter().map(|it| (Scalar::weight(rng), it)).collect();
    let signatures = sum_vartime::<C, LANES>(rest.iter().map(|&(z, it)| (z, it.signature)));
    let mut pairs = vec![(-signatures, C::G2::generator())];
    while let Some(&(_, &Equation { key, .. })) = rest.first() {
        let same: Vec<_> = rest.extract_if(.., |(_, it)| it.key == key).collect();
        let bases = same.iter().map(|&(z, it)| (z, it.base));
        let multiples = same.iter().flat_map(|&(z, it)| {
            it.multiples.iter().map(move |&(scalar, point)| (z * scalar, point))
        });
        pairs.push((sum_vartime::<C, LANES>(bases.chain(multiples)), *key));
    }
    cancel::<C>(&pairs)
}
