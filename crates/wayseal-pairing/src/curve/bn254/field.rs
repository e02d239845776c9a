//! BN254's tower, in which ξ = 9 + u.

use crypto_bigint::{U256, const_monty_params};
use zeroize::Zeroizing;

use crate::curve::scalar::canonical;
use crate::curve::tower::{self, Field, Prime, Quadratic, Tower};
use crate::{Decode, Result};

const_monty_params!(
    Modulus,
    U256,
    "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47"
);

pub(super) type Fp = Prime<Modulus, { U256::LIMBS }>;
pub(super) type Fp2 = tower::Fp2<Fp>;
pub(super) type Fp12 = tower::Fp12<Fp>;

pub(super) const fn fp(hex: &str) -> Fp {
    Fp::from_hex(hex)
}

/// 3 / ξ.
pub(super) const TWIST_CONSTANT: Fp2 = Quadratic(
    fp("2b149d40ceb8aaae81be18991be06ac3b5b4c5e559dbefa33267e6dc24a138e5"),
    fp("009713b03af0fed4cd2cafadeed8fdf4a74fa084e52d1852e4a2bd0685c315d2"),
);

impl Tower for Fp {
    const GAMMA: Fp2 = Quadratic(
        fp("1284b71c2865a7dfe8b99fdd76e68b605c521e08292f2176d60b35dadcc9e470"),
        fp("246996f3b4fae7e6a6327cfe12150b8e747992778eeec7e5ca5cf05f80f362ac"),
    );

    const TWIST_MULTIPLIES: bool = false;

    fn times_xi(value: Fp2) -> Fp2 {
        let nine = value.twice().twice().twice() + value;
        Quadratic(nine.0 - value.1, nine.1 + value.0)
    }

    fn times_twist_constant(value: Fp2) -> Fp2 {
        value * TWIST_CONSTANT
    }
}

pub(super) fn big_endian(coefficient: &Fp) -> Zeroizing<[u8; 32]> {
    Zeroizing::new(coefficient.0.retrieve().to_be_bytes().into())
}

pub(super) fn read(input: &mut &[u8]) -> Result<Fp> {
    canonical(&Decode::decode(input)?).map(Prime)
}
