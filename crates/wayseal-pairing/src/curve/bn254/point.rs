//! Points on y² = x³ + b, over Fp for G1 and over Fp2 for G2.

use core::ops::{Add, Mul, Neg};

use crypto_bigint::U256;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq, ConstantTimeGreater};
use zeroize::Zeroizing;

use super::field::{self, Fp, Fp2, Modulus, TWIST_CONSTANT, fp};
use super::{Bn254, hash, times_seed};
use crate::curve::multiply::Summable;
use crate::curve::scalar::Residue;
use crate::curve::tower::{Field, Quadratic, Tower};
use crate::curve::{Element, NO_ELEMENT, Point, Scalar, derived_operations, multiply};
use crate::declassify::declassify;
use crate::encoding::{take, write_into};
use crate::error::require;
use crate::{Decode, Encode, Result};

/// The top bits of an encoding.
const IDENTITY: u8 = 0x40;
const SMALLER_Y: u8 = 0x80;
const LARGER_Y: u8 = 0xc0;

/// (p - 1) / 2 and (p - 3) / 4.
const HALF: U256 = Residue::<Modulus>::MODULUS.as_ref().shr_vartime(1);
const QUARTER: U256 = HALF.shr_vartime(1);

/// What differs between the two groups.
pub trait Coordinate: hash::Mapped {
    const LEN: usize;
    const B: Self;
    const GENERATOR: (Self, Self);

    /// A square root, if there is one, and otherwise anything.
    fn root(self) -> Self;
    fn clear_cofactor(point: Projective<Self>) -> Projective<Self>;
    fn is_in_subgroup(point: Projective<Self>) -> bool;

    /// The y that goes with this x, and whether there is one.
    fn lift(self) -> (Self, Choice) {
        let square = self.squared() * self + Self::B;
        let y = square.root();
        (y, y.squared().ct_eq(&square))
    }

    /// Whether it is larger than its negative. The last coefficient that is not zero decides.
    fn is_larger(mut self) -> Choice {
        self.coefficients()
            .fold(0.into(), |below, it| it.0.retrieve().ct_gt(&HALF) | (Field::is_zero(it) & below))
    }
}

impl Coordinate for Fp {
    const LEN: usize = 32;
    const B: Self = Self(Residue::new(&U256::from_u8(3)));
    const GENERATOR: (Self, Self) = (Self::ONE, Self(Self::ONE.0.double()));

    fn root(self) -> Self {
        self.power(&QUARTER) * self
    }

    fn clear_cofactor(point: Projective<Self>) -> Projective<Self> {
        point
    }

    fn is_in_subgroup(_: Projective<Self>) -> bool {
        // The curve has prime order.
        true
    }
}

impl Coordinate for Fp2 {
    const LEN: usize = 64;
    const B: Self = TWIST_CONSTANT;
    const GENERATOR: (Self, Self) = (
        Quadratic(
            fp("1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed"),
            fp("198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2"),
        ),
        Quadratic(
            fp("12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa"),
            fp("090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b"),
        ),
    );

    /// Adj and Rodríguez-Henríquez, algorithm 9.
    fn root(self) -> Self {
        let power = self.power(&QUARTER);
        let shifted = power.squared() * self + Self::ONE;
        let unit = Quadratic(Fp::ZERO, Fp::ONE);
        power * self * Self::conditional_select(&shifted.power(&HALF), &unit, shifted.is_zero())
    }

    /// Fuentes-Castañeda, Knapp and Rodríguez-Henríquez: zP + ψ(3zP) + ψ²(zP) + ψ³(P).
    fn clear_cofactor(point: Projective<Self>) -> Projective<Self> {
        let multiple = times_seed(point);
        ((point.psi() + multiple).psi() + multiple.double() + multiple).psi() + multiple
    }

    fn is_in_subgroup(point: Projective<Self>) -> bool {
        multiply::is_in_subgroup(point)
    }
}

/// Homogeneous coordinates. The formulas are complete, since the curves have odd order.
#[derive(Clone, Copy)]
pub struct Projective<F> {
    pub(super) x: F,
    pub(super) y: F,
    pub(super) z: F,
}

impl<F: Coordinate> Projective<F> {
    pub(super) fn from_affine((x, y): (F, F)) -> Self {
        Self { x, y, z: F::ONE }
    }

    /// The identity gives (0, 0).
    pub(super) fn affine(&self) -> (F, F) {
        let inverse = self.z.inverse();
        (self.x * inverse, self.y * inverse)
    }
}

impl Projective<Fp2> {
    /// The Frobenius map, carried to the twist.
    pub(super) fn psi(self) -> Self {
        let [x, y, z] = [self.x, self.y, self.z].map(Fp2::conjugate);
        let square = Fp::GAMMA.squared();
        Self { x: x * square, y: y * square * Fp::GAMMA, z }
    }
}

/// Its formulas gain little from an affine addend.
impl Summable for Projective<Fp> {
    type Addend = Self;

    fn addends(points: [Self; 8]) -> [Self; 8] {
        points
    }

    fn plus_vartime(self, addend: Self) -> Self {
        self + addend
    }
}

impl<F: Coordinate> Default for Projective<F> {
    fn default() -> Self {
        Self { x: F::ZERO, y: F::ONE, z: F::ZERO }
    }
}

impl<F: Coordinate> Add for Projective<F> {
    type Output = Self;

    /// Renes, Costello and Batina, algorithm 7: 12M + 2 by b.
    fn add(self, other: Self) -> Self {
        let xx = self.x * other.x;
        let yy = self.y * other.y;
        let zz = self.z * other.z;
        let xy = (self.x + self.y) * (other.x + other.y) - xx - yy;
        let yz = (self.y + self.z) * (other.y + other.z) - yy - zz;
        let xz = (self.x + self.z) * (other.x + other.z) - xx - zz;
        let xx = xx.thrice();
        let zz = (F::B * zz).thrice();
        let xz = (F::B * xz).thrice();
        let sum = yy + zz;
        let difference = yy - zz;
        Self { x: xy * difference - yz * xz, y: sum * difference + xx * xz, z: yz * sum + xx * xy }
    }
}

impl<F: Coordinate> Element<Bn254> for Projective<F> {
    const LEN: usize = F::LEN;

    /// Renes, Costello and Batina, algorithm 9: 6M + 2S + 1 by b.
    fn double(self) -> Self {
        let yy = self.y.squared();
        let zz = (F::B * self.z.squared()).thrice();
        let difference = yy - zz.thrice();
        let eight_yy = yy.twice().twice().twice();
        Self {
            x: (self.x * self.y * difference).twice(),
            y: difference * (yy + zz) + eight_yy * zz,
            z: eight_yy * self.y * self.z,
        }
    }
}

impl<F: Coordinate> Point<Bn254> for Projective<F> {
    fn generator() -> Self {
        Self::from_affine(F::GENERATOR)
    }

    fn hash(tag: &dyn Encode, message: &dyn Encode) -> Self {
        let [a, b] =
            F::hash_to_field(tag, message).map(|u| Self::from_affine(hash::map(u, F::B, F::lift)));
        F::clear_cofactor(a + b)
    }
}

impl<F: Coordinate> Neg for Projective<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { y: -self.y, ..self }
    }
}

impl<F: Coordinate> Mul<Scalar<Bn254>> for Projective<F> {
    type Output = Self;

    fn mul(self, scalar: Scalar<Bn254>) -> Self {
        multiply::constant_time(self, scalar)
    }
}

impl<F: Coordinate> ConstantTimeEq for Projective<F> {
    fn ct_eq(&self, other: &Self) -> Choice {
        (self.x * other.z).ct_eq(&(other.x * self.z))
            & (self.y * other.z).ct_eq(&(other.y * self.z))
    }
}

impl<F: Coordinate> ConditionallySelectable for Projective<F> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let select = |a: &F, b: &F| F::conditional_select(a, b, choice);
        Self { x: select(&a.x, &b.x), y: select(&a.y, &b.y), z: select(&a.z, &b.z) }
    }
}

derived_operations!([F: Coordinate] Projective<F>);

impl<F: Coordinate> Encode for Projective<F> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        let (mut x, y) = self.affine();
        let mut flags = u8::conditional_select(&SMALLER_Y, &LARGER_Y, y.is_larger());
        flags.conditional_assign(&IDENTITY, self.z.is_zero());
        for coefficient in x.coefficients().rev() {
            let mut bytes = field::big_endian(coefficient);
            bytes[0] |= core::mem::take(&mut flags);
            out(&*bytes);
        }
    }

    fn encoded_len(&self) -> usize {
        F::LEN
    }
}

impl<F: Coordinate> Decode for Projective<F> {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let mut bytes = Zeroizing::new([0; 64]);
        write_into(&mut *bytes, &take(input, F::LEN)?);
        let flags = bytes[0] & LARGER_Y;
        bytes[0] ^= flags;
        let mut x = F::ZERO;
        let rest = &mut &bytes[..];
        x.coefficients().rev().try_for_each(|it| field::read(rest).map(|value| *it = value))?;
        let (y, is_on_curve) = x.lift();
        let point = Self::from_affine((x, y.negated_if(y.is_larger() ^ flags.ct_eq(&LARGER_Y))));
        let is_point = declassify(is_on_curve & (flags & SMALLER_Y).ct_eq(&SMALLER_Y));
        require(is_point && F::is_in_subgroup(point), NO_ELEMENT).map(|()| point)
    }
}
