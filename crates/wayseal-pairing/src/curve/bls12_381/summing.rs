//! What makes sums of public multiples fast in G1: affine addends, and an endomorphism.

use core::ops::Neg;

use blst::*;

use super::{G1, SEED};
use crate::curve::multiply::Summable;

/// The cube root of unity by which multiplying x multiplies a point by z² - 1.
const CUBE_ROOT: [u8; 48] = [
    0x1a, 0x01, 0x11, 0xea, 0x39, 0x7f, 0xe6, 0x99, 0xec, 0x02, 0x40, 0x86, 0x63, 0xd4, 0xde, 0x85,
    0xaa, 0x0d, 0x85, 0x7d, 0x89, 0x75, 0x9a, 0xd4, 0x89, 0x7d, 0x29, 0x65, 0x0f, 0xb8, 0x5f, 0x9b,
    0x40, 0x94, 0x27, 0xeb, 0x4f, 0x49, 0xff, 0xfd, 0x8b, 0xfd, 0x00, 0x00, 0x00, 0x00, 0xaa, 0xac,
];

#[derive(Clone, Copy)]
pub struct Affine(blst_p1_affine);

impl Neg for Affine {
    type Output = Self;

    fn neg(self) -> Self {
        let point = self.0;
        Self(blst_p1_affine { y: output_of!(blst_fp_cneg(&point.y, true)), ..point })
    }
}

impl Summable for G1 {
    type Addend = Affine;
    const EIGENVALUE: Option<u128> = Some(SEED as u128 * SEED as u128 - 1);

    fn addends(points: [Self; 8]) -> [Affine; 8] {
        let points = points.map(|it| it.0);
        let mut affine = [blst_p1_affine::default(); 8];
        // A null second pointer says that the first leads to all of the points.
        let list = [points.as_ptr(), core::ptr::null()];
        // SAFETY: both arrays have that many points, and `blst` keeps no pointer.
        unsafe { blst_p1s_to_affine(affine.as_mut_ptr(), list.as_ptr(), points.len()) };
        affine.map(Affine)
    }

    fn images(addends: [Affine; 8]) -> [Affine; 8] {
        let root = super::field_element(&CUBE_ROOT);
        addends.map(|Affine(it)| {
            Affine(blst_p1_affine { x: output_of!(blst_fp_mul(&it.x, &root)), ..it })
        })
    }

    fn plus_vartime(self, Affine(addend): Affine) -> Self {
        let sum: blst_p1 = output_of!(blst_p1_add_affine(&self.0, &addend));
        // The quick formula also gives the identity for equal points.
        if sum.z == blst_fp::default() {
            return Self(output_of!(blst_p1_add_or_double_affine(&self.0, &addend)));
        }
        Self(sum)
    }
}
