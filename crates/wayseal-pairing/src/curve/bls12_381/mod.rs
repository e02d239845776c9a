//! BLS12-381, on `blst`.
#![allow(unsafe_code)]

/// Calls a `blst` function whose first argument is its output, and gives that output.
macro_rules! output_of {
    ($function:ident($($argument:expr),*)) => {{
        let mut out = Default::default();
        // SAFETY: every pointer comes from a live value of the type that the function declares, or
        // from a slice of the length that it reads. `blst` keeps none of them.
        unsafe { $function(&mut out, $($argument),*) };
        out
    }};
}

#[cfg(any(umaal, test))]
mod pairing;
mod summing;

use core::ops::{Add, Mul, Neg};

use blst::*;
use crypto_bigint::{U256, const_monty_params};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Curve, CurveId, Element, NO_ELEMENT, Point, Scalar, derived_operations, multiply};
use crate::encoding::take;
use crate::error::require;
use crate::expand::expand;
use crate::{Decode, Encode, Result};

const_monty_params!(
    Order,
    U256,
    "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"
);

/// The negative of the parameter z that the curve's polynomials are evaluated at.
const SEED: u64 = 0xd201_0000_0001_0000;

/// The default curve, with about 120-bit security.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bls12381;

impl Curve for Bls12381 {
    const ID: CurveId = CurveId::Bls12381;
    const TAG: &'static str = "BLS12381";
    const SUITE: &'static str = "BLS12381G1_XMD:SHA-256_SSWU_RO_";
    type Order = Order;
    type G1 = G1;
    type G2 = G2;
    type Gt = Gt;

    fn pair(pairs: &[(G1, G2)]) -> Gt {
        // The shared Miller loop has no case for the identity.
        let pairs = pairs.iter().filter(|(p, q)| *p != G1::default() && *q != G2::default());
        let pairs = pairs.map(|(p, q)| (p.affine(), q.affine()));
        #[cfg(umaal)]
        return Gt(pairing::product(pairs));
        #[cfg(not(umaal))]
        Gt(product_by_blst(pairs))
    }
}

#[cfg(any(not(umaal), test))]
fn product_by_blst(mut pairs: impl Iterator<Item = (blst_p1_affine, blst_p2_affine)>) -> blst_fp12 {
    let mut product = blst_fp12::default();
    loop {
        let (ps, qs): (heapless::Vec<_, 4>, heapless::Vec<_, 4>) = pairs.by_ref().take(4).unzip();
        if ps.is_empty() {
            return output_of!(blst_final_exp(&product));
        }
        // A null second pointer says that the first leads to all of the points.
        let p_list = [ps.as_ptr(), core::ptr::null()];
        let q_list = [qs.as_ptr(), core::ptr::null()];
        product *= output_of!(blst_miller_loop_n(q_list.as_ptr(), p_list.as_ptr(), ps.len()));
    }
}

/// Coordinates, as `blst` lays them out.
trait Coordinate: Copy {
    fn select(&self, other: &Self, choice: Choice) -> Self;
    fn from_uniform(bytes: &[u8]) -> Self;
}

/// `bytes` has at most 48, and is below the modulus or else checked afterwards.
fn field_element(bytes: &[u8]) -> blst_fp {
    let mut padded = [0; 48];
    padded[48 - bytes.len()..].copy_from_slice(bytes);
    output_of!(blst_fp_from_bendian(padded.as_ptr()))
}

impl Coordinate for blst_fp {
    fn select(&self, other: &Self, choice: Choice) -> Self {
        Self {
            l: core::array::from_fn(|i| u64::conditional_select(&self.l[i], &other.l[i], choice)),
        }
    }

    fn from_uniform(bytes: &[u8]) -> Self {
        let mut two_to_256 = [0; 33];
        two_to_256[0] = 1;
        let [high, low, shift] = [&bytes[..32], &bytes[32..], &two_to_256].map(field_element);
        let high: Self = output_of!(blst_fp_mul(&high, &shift));
        output_of!(blst_fp_add(&high, &low))
    }
}

impl Coordinate for blst_fp2 {
    fn select(&self, other: &Self, choice: Choice) -> Self {
        Self { fp: [0, 1].map(|i| self.fp[i].select(&other.fp[i], choice)) }
    }

    fn from_uniform(bytes: &[u8]) -> Self {
        Self { fp: [&bytes[..64], &bytes[64..]].map(blst_fp::from_uniform) }
    }
}

macro_rules! group {
    ($name:ident($raw:ident, $affine:ident, $field:ident), $len:literal, $add:ident, $double:ident,
     $negate:ident, $multiply:ident, $is_equal:ident, $generator:ident, $map:ident, $to_affine:ident,
     $from_affine:ident, $compress:ident, $uncompress:ident, $in_subgroup:ident) => {
        #[derive(Clone, Copy, Default)]
        pub struct $name($raw);

        impl $name {
            fn affine(&self) -> $affine {
                output_of!($to_affine(&self.0))
            }
        }

        impl Element<Bls12381> for $name {
            const LEN: usize = $len;

            fn double(self) -> Self {
                Self(output_of!($double(&self.0)))
            }
        }

        impl Point<Bls12381> for $name {
            fn generator() -> Self {
                // SAFETY: this points to a constant of the library.
                Self(unsafe { *$generator() })
            }

            fn hash(tag: &dyn Encode, message: &dyn Encode) -> Self {
                let uniform = expand::<{ $len / 48 * 128 }>(tag, message);
                let (u, v) = uniform.split_at(uniform.len() / 2);
                let [u, v] = [u, v].map($field::from_uniform);
                Self(output_of!($map(&u, &v)))
            }
        }

        impl Add for $name {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self(output_of!($add(&self.0, &other.0)))
            }
        }

        impl Neg for $name {
            type Output = Self;

            fn neg(mut self) -> Self {
                // SAFETY: the pointer is to our own point.
                unsafe { $negate(&mut self.0, true) };
                self
            }
        }

        impl Mul<Scalar<Bls12381>> for $name {
            type Output = Self;

            fn mul(self, scalar: Scalar<Bls12381>) -> Self {
                let bytes = scalar.little_endian();
                Self(output_of!($multiply(&self.0, bytes.as_ptr(), 255)))
            }
        }

        impl ConstantTimeEq for $name {
            fn ct_eq(&self, other: &Self) -> Choice {
                // SAFETY: both pointers come from references.
                u8::from(unsafe { $is_equal(&self.0, &other.0) }).into()
            }
        }

        impl ConditionallySelectable for $name {
            fn conditional_select(Self(a): &Self, Self(b): &Self, choice: Choice) -> Self {
                let [x, y, z] = [(a.x, b.x), (a.y, b.y), (a.z, b.z)].map(|(a, b)| a.select(&b, choice));
                Self($raw { x, y, z })
            }
        }

        derived_operations!([] $name);

        impl Encode for $name {
            fn encode(&self, out: &mut dyn FnMut(&[u8])) {
                let mut bytes = Zeroizing::new([0; $len]);
                // SAFETY: `bytes` has the length of a compressed point.
                unsafe { $compress(bytes.as_mut_ptr(), &self.0) };
                out(&*bytes);
            }

            fn encoded_len(&self) -> usize {
                $len
            }
        }

        impl Decode for $name {
            fn decode(input: &mut &[u8]) -> Result<Self> {
                let bytes = take(input, $len)?;
                let mut affine = $affine::default();
                // SAFETY: `bytes` has the length of a compressed point, and `affine` is ours.
                let is_member = unsafe {
                    $uncompress(&mut affine, bytes.as_ptr()) == BLST_ERROR::BLST_SUCCESS
                        && $in_subgroup(&affine)
                };
                let point = Self(output_of!($from_affine(&affine)));
                require(is_member && point != Self::default(), NO_ELEMENT).map(|()| point)
            }
        }
    };
}

group! {
    G1(blst_p1, blst_p1_affine, blst_fp), 48, blst_p1_add_or_double, blst_p1_double, blst_p1_cneg,
    blst_p1_mult, blst_p1_is_equal, blst_p1_generator, blst_map_to_g1, blst_p1_to_affine,
    blst_p1_from_affine, blst_p1_compress, blst_p1_uncompress, blst_p1_affine_in_g1
}
group! {
    G2(blst_p2, blst_p2_affine, blst_fp2), 96, blst_p2_add_or_double, blst_p2_double, blst_p2_cneg,
    blst_p2_mult, blst_p2_is_equal, blst_p2_generator, blst_map_to_g2, blst_p2_to_affine,
    blst_p2_from_affine, blst_p2_compress, blst_p2_uncompress, blst_p2_affine_in_g2
}

#[derive(Clone, Copy, Default)]
pub struct Gt(blst_fp12);

impl Gt {
    /// In tower order.
    fn coefficients(&mut self) -> impl Iterator<Item = &mut blst_fp> {
        self.0.fp6.iter_mut().flat_map(|it| &mut it.fp2).flat_map(|it| &mut it.fp)
    }
}

impl Element<Bls12381> for Gt {
    const LEN: usize = 576;

    fn double(self) -> Self {
        Self(output_of!(blst_fp12_cyclotomic_sqr(&self.0)))
    }
}

impl Add for Gt {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(output_of!(blst_fp12_mul(&self.0, &other.0)))
    }
}

impl Neg for Gt {
    type Output = Self;

    fn neg(mut self) -> Self {
        // SAFETY: the pointer is to our own value.
        unsafe { blst_fp12_conjugate(&mut self.0) };
        self
    }
}

impl Mul<Scalar<Bls12381>> for Gt {
    type Output = Self;

    fn mul(self, scalar: Scalar<Bls12381>) -> Self {
        multiply::constant_time(self, scalar)
    }
}

impl ConstantTimeEq for Gt {
    fn ct_eq(&self, other: &Self) -> Choice {
        u8::from(self.0 == other.0).into()
    }
}

impl ConditionallySelectable for Gt {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let mut a = *a;
        let mut b = *b;
        a.coefficients().zip(b.coefficients()).for_each(|(a, b)| *a = a.select(b, choice));
        a
    }
}

derived_operations!([] Gt);

fn big_endian(element: &blst_fp) -> Zeroizing<[u8; 48]> {
    let mut bytes = Zeroizing::new([0; 48]);
    // SAFETY: `bytes` has the length of a field element.
    unsafe { blst_bendian_from_fp(bytes.as_mut_ptr(), element) };
    bytes
}

impl Encode for Gt {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        Zeroizing::new(*self).coefficients().for_each(|it| out(&*big_endian(it)));
    }

    fn encoded_len(&self) -> usize {
        Self::LEN
    }
}

impl Decode for Gt {
    fn decode(input: &mut &[u8]) -> Result<Self> {
        let mut value = Self::default();
        for coefficient in value.coefficients() {
            let bytes = take(input, 48)?;
            *coefficient = field_element(bytes);
            require(*big_endian(coefficient) == *bytes, NO_ELEMENT)?;
        }
        require(value.0.in_group() && value != Self::default(), NO_ELEMENT).map(|()| value)
    }
}
