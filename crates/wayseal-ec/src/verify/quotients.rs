//! The scalars of many signatures, in lanes.

use crate::field::limbs::{self, Limbs};
use crate::field::{Field, Kernel, Modulus, TableEntry};
use crate::mul::recode::of_lane;

/// The groups of lanes that share an inversion.
const GROUPS: usize = 128;

/// Two integers, each to be multiplied by one fraction.
#[derive(Clone, Copy)]
pub(super) struct Quotient {
    fraction: TableEntry,
    factors: TableEntry,
}

impl Quotient {
    /// All but the first factor must be reduced, and `denominator` may not be zero.
    #[inline]
    pub(super) fn new<M: Modulus>(
        mut factors: [Limbs; 2],
        numerator: Limbs,
        denominator: Limbs,
    ) -> Self {
        if let (reduced, false) = limbs::sub(&factors[0], &M::PRIME) {
            factors[0] = reduced;
        }
        Self { fraction: TableEntry([numerator, denominator]), factors: TableEntry(factors) }
    }

    /// The two products, once [`Divide`] has run.
    pub(super) fn products(&self) -> &[Limbs; 2] {
        &self.factors.0
    }
}

/// Plain integers pass for Montgomery's form, since the two factors R of a fraction cancel.
pub(super) struct Divide<'a>(pub(super) &'a mut [Quotient]);

impl<M: Modulus> Kernel<M> for Divide<'_> {
    type Output = ();

    fn run<F: Field<Modulus = M>, const N: usize>(self) {
        for run in self.0.chunks_mut(GROUPS * F::LANES) {
            F::compiled(
                #[inline(always)]
                || {
                    // Each entry is a denominator, and its numerator times those before it.
                    let mut fractions = heapless::Vec::<(F, F), GROUPS>::new();
                    let mut product = F::one();
                    for group in run.chunks(F::LANES) {
                        let (numerator, denominator) =
                            F::gather(|lane| &of_lane(group, lane).fraction, 0);
                        fractions.extend([(denominator, numerator * product)]);
                        product = product * denominator;
                    }
                    let mut inverse = product.invert_vartime();
                    for (group, &(denominator, scaled)) in
                        run.chunks_mut(F::LANES).zip(&fractions).rev()
                    {
                        let fraction = scaled * inverse;
                        inverse = inverse * denominator;
                        let (first, second) = F::gather(|lane| &of_lane(group, lane).factors, 0);
                        F::scatter(first * fraction, second * fraction, |lane, products| {
                            if let Some(quotient) = group.get_mut(lane) {
                                quotient.factors = products;
                            }
                        });
                    }
                },
            );
        }
    }
}
