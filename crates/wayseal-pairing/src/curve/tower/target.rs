//! What a final exponentiation needs of Fp12.

use subtle::{Choice, ConstantTimeEq};

use super::{Base, Field, Fp2, Fp6, Fp12, Quadratic, Tower};

impl<F: Tower> Fp12<F> {
    /// Its p-th power.
    pub(in crate::curve) fn frobenius(mut self) -> Self {
        let Self(even, odd) = &mut self;
        let mut factor = Fp2::ONE;
        for of_w in [&mut even.0, &mut odd.0, &mut even.1, &mut odd.1, &mut even.2, &mut odd.2] {
            *of_w = of_w.conjugate() * factor;
            factor = factor * F::GAMMA;
        }
        self
    }

    /// The easy part: the power (p⁶ - 1)(p² + 1), which lies in the cyclotomic subgroup. There the
    /// conjugate is the inverse.
    pub(in crate::curve) fn to_cyclotomic(self) -> Self {
        let unitary = self.conjugate() * self.inverse();
        unitary.frobenius().frobenius() * unitary
    }

    /// Whether its order divides p⁴ - p² + 1.
    pub(in crate::curve) fn is_cyclotomic(self) -> Choice {
        let second = self.frobenius().frobenius();
        (second.frobenius().frobenius() * self).ct_eq(&second) & !self.is_zero()
    }

    /// The square of a member of that subgroup, by Granger and Scott: 9S in Fp2.
    pub(in crate::curve) fn cyclotomic_square(self) -> Self {
        let Self(Fp6(g0, g2, g4), Fp6(g1, g3, g5)) = self;
        // In Fp4, whose generator is w³.
        let square = |a: Fp2<F>, b: Fp2<F>| {
            let [aa, bb] = [a.squared(), b.squared()];
            (aa + bb.times_non_residue(), (a + b).squared() - aa - bb)
        };
        let minus = |new: Fp2<F>, old| (new - old).twice() + new;
        let plus = |new: Fp2<F>, old| (new + old).twice() + new;
        let (a0, a1) = square(g0, g3);
        let (b0, b1) = square(g1, g4);
        let (c0, c1) = square(g2, g5);
        Quadratic(
            Fp6(minus(a0, g0), minus(b0, g2), minus(c0, g4)),
            Fp6(plus(c1.times_non_residue(), g1), plus(a1, g3), plus(b1, g5)),
        )
    }
}
