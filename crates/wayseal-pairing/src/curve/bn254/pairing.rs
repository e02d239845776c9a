//! The optimal ate pairing, and its target group.

use core::ops::{Add, Mul, Neg};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::field::{self, Field, Fp, Fp2, Fp6, Fp12, Quadratic};
use super::point::{Coordinate, Projective, thrice};
use super::{Bn254, SEED, lower_bits, times_seed};
use crate::curve::{Element, NO_ELEMENT, Scalar, derived_operations, multiply};
use crate::error::require;
use crate::{Decode, Encode, Result};

pub(super) fn product(pairs: &[(Projective<Fp>, Projective<Fp2>)]) -> Gt {
    final_exponentiation(pairs.iter().fold(Fp12::ONE, |product, (p, q)| {
        let is_trivial = Field::is_zero(&p.z) | q.z.is_zero();
        product * Fp12::conditional_select(&miller_loop(p, q), &Fp12::ONE, is_trivial)
    }))
}

/// Lines are scaled by factors in Fp2, which the final exponentiation removes.
fn miller_loop(p: &Projective<Fp>, q: &Projective<Fp2>) -> Fp12 {
    let (x, y) = p.affine();
    let q = Projective::from_affine(q.affine());
    let line = |run: Fp2, rise: Fp2, constant: Fp2| {
        Quadratic(
            Fp6(run.scaled(y), Fp2::ZERO, Fp2::ZERO),
            Fp6(-rise.scaled(x), constant, Fp2::ZERO),
        )
    };
    let add = |(f, t): (Fp12, Projective<Fp2>), affine: Projective<Fp2>| {
        let run = t.x - affine.x * t.z;
        let rise = t.y - affine.y * t.z;
        (f * line(run, rise, rise * affine.x - run * affine.y), t + affine)
    };
    let mut state = (Fp12::ONE, q);
    for bit in lower_bits(6 * SEED + 2) {
        let (f, t) = state;
        let constant = t.y.squared() - thrice(Fp2::B * t.z.squared());
        state =
            (f.squared() * line((t.y * t.z).twice(), thrice(t.x.squared()), constant), t.double());
        if bit {
            state = add(state, q);
        }
    }
    add(add(state, q.psi()), -q.psi().psi()).0
}

/// The hard part is that of Fuentes-Castañeda, Knapp and Rodríguez-Henríquez. It gives the reduced
/// pairing to the power 2z(6z² + 3z + 1), as arkworks and gnark do.
fn final_exponentiation(value: Fp12) -> Gt {
    let frobenius = |it: Gt| Gt(it.0.frobenius());
    let unitary = Gt(value.conjugate() * value.inverse());
    let f = frobenius(frobenius(unitary)) + unitary;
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
        Self(self.0.squared())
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
        let is_member = multiply::is_in_subgroup(value) && value != Self::default();
        require(is_member, NO_ELEMENT).map(|()| value)
    }
}
