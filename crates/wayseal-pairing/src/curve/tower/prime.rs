//! A prime field: `crypto-bigint`'s residues, with faster sums and products.

use core::ops::{Add, Mul, Neg, Sub};

use crypto_bigint::Uint;
use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::{Base, Field, modular};

/// The modulus must leave the top bit free.
#[derive(Clone, Copy)]
pub struct Prime<M: ConstMontyParams<L>, const L: usize>(pub(in crate::curve) ConstMontyForm<M, L>);

impl<M: ConstMontyParams<L>, const L: usize> Prime<M, L> {
    pub(in crate::curve) const fn from_hex(hex: &str) -> Self {
        Self(ConstMontyForm::new(&Uint::from_be_hex(hex)))
    }
}

macro_rules! operations {
    ($($operation:ident::$name:ident),*) => {$(
        impl<M: ConstMontyParams<L>, const L: usize> $operation for Prime<M, L> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(modular::$name(&self.0, &other.0))
            }
        }
    )*};
}
operations!(Add::add, Sub::sub, Mul::mul);

impl<M: ConstMontyParams<L>, const L: usize> Neg for Prime<M, L> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl<M: ConstMontyParams<L>, const L: usize> ConstantTimeEq for Prime<M, L> {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}

impl<M: ConstMontyParams<L>, const L: usize> ConditionallySelectable for Prime<M, L> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(ConditionallySelectable::conditional_select(&a.0, &b.0, choice))
    }
}

impl<M: ConstMontyParams<L>, const L: usize> Field for Prime<M, L> {
    type Prime = Self;
    const ZERO: Self = Self(ConstMontyForm::ZERO);
    const ONE: Self = Self(ConstMontyForm::ONE);

    fn inverse(self) -> Self {
        Self(self.0.invert().unwrap_or(ConstMontyForm::ZERO))
    }

    fn coefficients(&mut self) -> impl DoubleEndedIterator<Item = &mut Self> {
        core::iter::once(self)
    }
}

impl<M: ConstMontyParams<L>, const L: usize> Base for Prime<M, L> {
    const NON_RESIDUE_IS_MINUS_ONE: bool = true;

    fn times_non_residue(self) -> Self {
        -self
    }
}
