//! The pairing on our own tower, in which ξ = 1 + u. On 32-bit Arm, `blst` has no assembly and we do.

use blst::{blst_fp, blst_fp2, blst_fp12, blst_p1_affine, blst_p2_affine};
use crypto_bigint::modular::ConstMontyForm;
use crypto_bigint::{U384, const_monty_params};

use super::{Gt, SEED};
use crate::curve::tower::{self, Field, PAIRS_AT_ONCE, Prime, Quadratic, Tower, Walk, miller_loop};

const_monty_params!(
    Modulus,
    U384,
    "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab"
);

type Fp = Prime<Modulus, { U384::LIMBS }>;
type Fp2 = tower::Fp2<Fp>;
type Fp12 = tower::Fp12<Fp>;

impl Tower for Fp {
    const GAMMA: Fp2 = Quadratic(
        Self::from_hex(
            "1904d3bf02bb0667c231beb4202c0d1f0fd603fd3cbd5f4f7b2443d784bab9c4f67ea53d63e7813d8d0775ed92235fb8",
        ),
        Self::from_hex(
            "00fc3e2b36c4e03288e9e902231f9fb854a14787b6c7b36fec0c8ec971f63c5f282d5ac14d6c7ec22cf78a126ddc4af3",
        ),
    );
    const TWIST_MULTIPLIES: bool = true;

    fn times_xi(Quadratic(a, b): Fp2) -> Fp2 {
        Quadratic(a - b, a + b)
    }

    fn times_twist_constant(value: Fp2) -> Fp2 {
        Self::times_xi(value).twice().twice()
    }
}

/// Both libraries keep the same Montgomery form.
fn from_blst(element: &blst_fp) -> Fp {
    let bytes = element.l.map(u64::to_le_bytes);
    Prime(ConstMontyForm::from_montgomery(U384::from_le_slice(bytes.as_flattened())))
}

fn to_blst(element: &Fp) -> blst_fp {
    let bytes = element.0.as_montgomery().to_le_bytes();
    blst_fp { l: core::array::from_fn(|i| u64::from_le_bytes(bytes.as_chunks().0[i])) }
}

/// No point may be the identity.
pub(super) fn product(
    mut pairs: impl Iterator<Item = (blst_p1_affine, blst_p2_affine)>,
) -> blst_fp12 {
    let values = core::iter::from_fn(|| miller_value(&mut pairs));
    let mut value = values.reduce(|a, b| a * b).map_or(Fp12::ONE, final_exponentiation);
    let mut result = Gt::default();
    result.coefficients().zip(value.coefficients()).for_each(|(out, it)| *out = to_blst(it));
    result.0
}

/// Of the next few pairs, if there are any.
#[inline(never)]
fn miller_value(
    pairs: &mut impl Iterator<Item = (blst_p1_affine, blst_p2_affine)>,
) -> Option<Fp12> {
    let both = |it: &blst_fp2| Quadratic(from_blst(&it.fp[0]), from_blst(&it.fp[1]));
    let start = |(p, q): (blst_p1_affine, blst_p2_affine)| {
        Walk::new((from_blst(&p.x), from_blst(&p.y)), (both(&q.x), both(&q.y)), 0.into())
    };
    let mut walks: heapless::Vec<_, PAIRS_AT_ONCE> = pairs.take(PAIRS_AT_ONCE).map(start).collect();
    (!walks.is_empty()).then(|| miller_loop(&mut walks, SEED.into()).conjugate())
}

/// The power z, in the cyclotomic subgroup.
#[inline(never)]
fn to_the_seed(base: Fp12) -> Fp12 {
    let step = |power: Fp12, bit| {
        if SEED >> bit & 1 == 1 {
            power.cyclotomic_square() * base
        } else {
            power.cyclotomic_square()
        }
    };
    (0..SEED.ilog2()).rev().fold(base, step).conjugate()
}

/// The hard part is the power (z - 1)²(z + p)(z² + p² - 1) + 3, of Hayashida, Hayasaka and Teruya.
/// It gives the cube of the reduced pairing, as `blst` does.
#[inline(never)]
fn final_exponentiation(value: Fp12) -> Fp12 {
    let f = value.to_cyclotomic();
    let mut power = f;
    for _ in 0..2 {
        power = to_the_seed(power) * power.conjugate();
    }
    power = to_the_seed(power) * power.frobenius();
    power = to_the_seed(to_the_seed(power)) * power.frobenius().frobenius() * power.conjugate();
    power * f.cyclotomic_square() * f
}

#[test]
fn it_agrees_with_blst() {
    use rand_core::SeedableRng;

    use super::{G1, G2, product_by_blst};
    use crate::curve::{Point, Scalar};

    let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
    let pairs = [(); 3].map(|()| {
        let [a, b] = [Scalar::random(rng), Scalar::random(rng)];
        ((G1::generator() * a).affine(), (G2::generator() * b).affine())
    });
    for count in 0..=3 {
        let first = || pairs.into_iter().take(count);
        assert!(product(first()) == product_by_blst(first()));
    }
}
