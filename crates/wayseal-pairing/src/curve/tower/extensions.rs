//! The extensions of degree 2, 6 and 12.

use core::ops::{Add, Mul, Neg, Sub};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::{Base, Field, Tower};

pub(in crate::curve) type Fp2<F> = Quadratic<F>;
pub(in crate::curve) type Fp12<F> = Quadratic<Fp6<F>>;

#[derive(Clone, Copy)]
pub struct Quadratic<F>(pub(in crate::curve) F, pub(in crate::curve) F);

#[derive(Clone, Copy)]
pub struct Fp6<F>(
    pub(in crate::curve) Fp2<F>,
    pub(in crate::curve) Fp2<F>,
    pub(in crate::curve) Fp2<F>,
);

/// The operations that act on each coefficient alone.
macro_rules! linear_operations {
    ([$($generics:tt)*] $kind:ty, $($i:tt),*) => {
        impl<$($generics)*> Add for $kind {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self($(self.$i + other.$i),*)
            }
        }

        impl<$($generics)*> Sub for $kind {
            type Output = Self;

            fn sub(self, other: Self) -> Self {
                Self($(self.$i - other.$i),*)
            }
        }

        impl<$($generics)*> Neg for $kind {
            type Output = Self;

            fn neg(self) -> Self {
                Self($(-self.$i),*)
            }
        }

        impl<$($generics)*> ConstantTimeEq for $kind {
            fn ct_eq(&self, other: &Self) -> Choice {
                Choice::from(1) $(& self.$i.ct_eq(&other.$i))*
            }
        }

        impl<$($generics)*> ConditionallySelectable for $kind {
            fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
                Self($(ConditionallySelectable::conditional_select(&a.$i, &b.$i, choice)),*)
            }
        }
    };
}
linear_operations!([F: Base] Quadratic<F>, 0, 1);
linear_operations!([F: Tower] Fp6<F>, 0, 1, 2);

impl<F: Base> Quadratic<F> {
    pub(in crate::curve) fn conjugate(self) -> Self {
        Self(self.0, -self.1)
    }

    pub(in crate::curve) fn scaled(self, factor: F) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl<F: Base> Mul for Quadratic<F> {
    type Output = Self;

    /// Karatsuba, 3M.
    fn mul(self, other: Self) -> Self {
        let low = self.0 * other.0;
        let high = self.1 * other.1;
        let real =
            if F::NON_RESIDUE_IS_MINUS_ONE { low - high } else { low + high.times_non_residue() };
        Self(real, (self.0 + self.1) * (other.0 + other.1) - low - high)
    }
}

impl<F: Base> Field for Quadratic<F> {
    type Prime = F::Prime;
    const ZERO: Self = Self(F::ZERO, F::ZERO);
    const ONE: Self = Self(F::ONE, F::ZERO);

    fn inverse(self) -> Self {
        self.conjugate().scaled((self.0.squared() - self.1.squared().times_non_residue()).inverse())
    }

    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut F::Prime> {
        self.0.coefficients().chain(self.1.coefficients())
    }

    /// The complex method, 2M.
    fn squared(self) -> Self {
        let Self(a, b) = self;
        let cross = self.0 * self.1;
        let real = if F::NON_RESIDUE_IS_MINUS_ONE {
            (a + b) * (a - b)
        } else {
            (a + b) * (a + b.times_non_residue()) - cross - cross.times_non_residue()
        };
        Self(real, cross.twice())
    }
}

impl<F: Tower> Base for Fp2<F> {
    fn times_non_residue(self) -> Self {
        F::times_xi(self)
    }
}

impl<F: Tower> Mul for Fp6<F> {
    type Output = Self;

    /// Karatsuba, 6M.
    fn mul(self, other: Self) -> Self {
        let Self(a0, a1, a2) = self;
        let Self(b0, b1, b2) = other;
        let v0 = a0 * b0;
        let v1 = a1 * b1;
        let v2 = a2 * b2;
        Self(
            v0 + ((a1 + a2) * (b1 + b2) - v1 - v2).times_non_residue(),
            (a0 + a1) * (b0 + b1) - v0 - v1 + v2.times_non_residue(),
            (a0 + a2) * (b0 + b2) - v0 - v2 + v1,
        )
    }
}

impl<F: Tower> Field for Fp6<F> {
    type Prime = F::Prime;
    const ZERO: Self = Self(Fp2::ZERO, Fp2::ZERO, Fp2::ZERO);
    const ONE: Self = Self(Fp2::ONE, Fp2::ZERO, Fp2::ZERO);

    /// The adjugate over the norm.
    fn inverse(self) -> Self {
        let Self(a, b, c) = self;
        let adjugate = Self(
            a.squared() - (b * c).times_non_residue(),
            c.squared().times_non_residue() - a * b,
            b.squared() - a * c,
        );
        adjugate * Self((self * adjugate).0.inverse(), Fp2::ZERO, Fp2::ZERO)
    }

    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut F::Prime> {
        [&mut self.0, &mut self.1, &mut self.2].into_iter().flat_map(Field::coefficients)
    }
}

impl<F: Tower> Base for Fp6<F> {
    fn times_non_residue(self) -> Self {
        Self(self.2.times_non_residue(), self.0, self.1)
    }
}

impl<F: Tower> Fp6<F> {
    pub(super) fn scaled(self, factor: Fp2<F>) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }

    /// Its product with b0 + b1·v, in 5M.
    pub(super) fn times_linear(self, b0: Fp2<F>, b1: Fp2<F>) -> Self {
        let Self(a0, a1, a2) = self;
        let v0 = a0 * b0;
        let v1 = a1 * b1;
        Self(v0 + (a2 * b1).times_non_residue(), (a0 + a1) * (b0 + b1) - v0 - v1, a2 * b0 + v1)
    }
}
