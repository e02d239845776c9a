//! The optimal ate pairing, and its target group.

use core::ops::{Add, Mul, Neg};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::field::{self, Fp, Fp2, Fp12};
use super::point::Projective;
use super::{Bn254, SEED, times_seed};
use crate::curve::tower::{Field, PAIRS_AT_ONCE, Walk, miller_loop};
use crate::curve::{Element, NO_ELEMENT, Point, Scalar, derived_operations, multiply};
use crate::declassify::declassify;
use crate::error::require;
use crate::{Decode, Encode, Result};

pub(super) fn product(pairs: &[(Projective<Fp>, Projective<Fp2>)]) -> Gt {
    let values = pairs.chunks(PAIRS_AT_ONCE).map(miller_value);
    values.reduce(Mul::mul).map_or_else(Gt::default, final_exponentiation)
}

#[inline(never)]
fn miller_value(pairs: &[(Projective<Fp>, Projective<Fp2>)]) -> Fp12 {
    let start = |(p, q): &(Projective<Fp>, Projective<Fp2>)| {
        let is_trivial = p.z.is_zero() | q.z.is_zero();
        let q = Projective::conditional_select(q, &Projective::generator(), is_trivial);
        Walk::new(p.affine(), q.affine(), is_trivial)
    };
    let mut walks: heapless::Vec<_, PAIRS_AT_ONCE> = pairs.iter().map(start).collect();
    let mut f = miller_loop(&mut walks, 6 * SEED + 2);
    for walk in &mut walks {
        let first = Projective::from_affine(walk.q).psi();
        for Projective { x, y, .. } in [first, -first.psi()] {
            walk.add(&mut f, (x, y));
        }
    }
    f
}

/// The hard part is that of Fuentes-Castañeda, Knapp and Rodríguez-Henríquez. It gives the reduced
/// pairing to the power 2z(6z² + 3z + 1), as arkworks and gnark do.
#[inline(never)]
fn final_exponentiation(value: Fp12) -> Gt {
    let frobenius = |it: Gt| Gt(it.0.frobenius());
    let f = Gt(value.to_cyclotomic());
    let two_z = times_seed(f).double();
    let six_z = two_z.double() + two_z;
    let six_zz = times_seed(six_z);
    let a = times_seed(six_zz.double()) + six_zz + six_z;
    let b = a - two_z;
    frobenius(frobenius(frobenius(b - f) + a) + b) + a + six_zz + f
}

#[derive(Clone, Copy)]
pub struct Gt(Fp12);

impl Default for Gt {
    fn default() -> Self {
        Self(Fp12::ONE)
    }
}

impl Element<Bn254> for Gt {
    const LEN: usize = 384;

    fn double(self) -> Self {
        Self(self.0.cyclotomic_square())
    }
}

impl Add for Gt {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.mul(other.0))
    }
}

impl Neg for Gt {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.conjugate())
    }
}

impl Mul<Scalar<Bn254>> for Gt {
    type Output = Self;

    fn mul(self, scalar: Scalar<Bn254>) -> Self {
        multiply::constant_time(self, scalar)
    }
}

impl ConstantTimeEq for Gt {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}

impl ConditionallySelectable for Gt {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(Fp12::conditional_select(&a.0, &b.0, choice))
    }
}

derived_operations!([] Gt);

impl Encode for Gt {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        Zeroizing::new(*self).0.coefficients().for_each(|it| out(&*field::big_endian(it)));
    }

    fn encoded_len(&self) -> usize {
        Self::LEN
    }
}

impl Decode for Gt {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let mut value = Self::default();
        value.0.coefficients().try_for_each(|it| field::read(input).map(|read| *it = read))?;
        // Only in the cyclotomic subgroup does `double` give the square.
        let is_member = declassify(value.0.is_cyclotomic())
            && multiply::is_in_subgroup(value)
            && value != Self::default();
        require(is_member, NO_ELEMENT).map(|()| value)
    }
}
