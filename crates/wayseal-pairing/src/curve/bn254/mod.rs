//! BN254, also known as alt_bn128. It is built here on `tower`, so that secret
//! keys can be multiplied and paired in constant time, and without a heap.

mod field;
mod hash;
mod pairing;
mod point;

use crypto_bigint::{U256, const_monty_params};

use super::{Curve, CurveId};

const_monty_params!(
    Order,
    U256,
    "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001"
);

/// The parameter z that the curve's polynomials are evaluated at.
const SEED: u128 = 4_965_661_367_192_848_881;

/// The curve with 32-byte signatures, and only about 100-bit security.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bn254;

impl Curve for Bn254 {
    const ID: CurveId = CurveId::Bn254;
    const TAG: &'static str = "BN254";
    const SUITE: &'static str = "BN254G1_XMD:SHA-256_SVDW_RO_";
    type Order = Order;
    type G1 = point::Projective<field::Fp>;
    type G2 = point::Projective<field::Fp2>;
    type Gt = pairing::Gt;

    fn pair(pairs: &[(Self::G1, Self::G2)]) -> Self::Gt {
        pairing::product(pairs)
    }
}

/// The seed times `element`.
fn times_seed<E: super::Element<Bn254>>(element: E) -> E {
    let odd = [element, element.double() + element];
    let multiple = |digit: i8| odd[usize::from(digit.unsigned_abs() / 2)];
    let mut digits = super::tower::signed_digits(SEED, 3);
    let top = digits.next().map_or(element, multiple);
    digits.fold(top, |sum, digit| match digit {
        0 => sum.double(),
        1.. => sum.double() + multiple(digit),
        _ => sum.double() - multiple(digit),
    })
}
