//! Constants of the curves that the engine computes on. Each has the form y² = x³ − 3x + b.

pub(crate) use crate::field::P256Prime;
use crate::field::limbs::{self, Limbs};
use crate::field::{Field, Modulus, Residue, TableEntry};

/// A curve, named by the prime of its field.
pub(crate) trait EngineCurve: Modulus {
    type Order: Modulus;
    const GENERATOR: TableEntry;

    /// Where the engine computes on a twist: the x there of the point that has `x` on the curve.
    #[inline(always)]
    fn twist_x(x: Residue<Self>) -> Residue<Self> {
        x
    }
}

pub(crate) type Scalar<C> = Residue<<C as EngineCurve>::Order>;

#[derive(Clone, Copy)]
pub(crate) struct P256Order;

impl Modulus for P256Order {
    const PRIME: Limbs =
        limbs::from_hex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");
}

impl EngineCurve for P256Prime {
    type Order = P256Order;
    const GENERATOR: TableEntry = TableEntry::new::<Self>(
        Residue::from_hex("6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"),
        Residue::from_hex("4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"),
    );
}

impl P256Prime {
    const B: Residue<Self> =
        Residue::from_hex("5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b");

    /// x³ − 3x + b, which is y² for a point of the curve.
    #[inline(always)]
    pub(crate) fn y_squared<F: Field<Modulus = Self>>(x: F) -> F {
        F::reduce(x.square() * x - x - x - x + F::splat(Self::B))
    }

    /// A square root of one or two values, if there is one: the power (p + 1)/4 = 2^254 − 2^222 + 2^190 + 2^94.
    /// 253S + 7M.
    #[inline(always)]
    pub(crate) fn root_candidates<F: Field<Modulus = Self>, const N: usize>(
        values: [F; N],
    ) -> [F; N] {
        const { assert!(N == 1 || N == 2) };
        let mut powers = values;
        for count in [1, 2, 4, 8, 16] {
            powers = square_then_multiply(powers, count, Some(&powers));
        }
        powers = square_then_multiply(powers, 32, Some(&values));
        powers = square_then_multiply(powers, 96, Some(&values));
        square_then_multiply(powers, 94, None)
    }
}

/// Each squaring waits for the one before, so two chains at once keep the multipliers busier.
#[inline(never)]
fn square_then_multiply<F: Field, const N: usize>(
    powers: [F; N],
    squarings: u32,
    factors: Option<&[F; N]>,
) -> [F; N] {
    F::compiled(
        #[inline(always)]
        || {
            let mut powers = powers;
            for _ in 0..squarings {
                // Spelled out, because the compiler would keep a loop and the chains apart.
                powers[0] = powers[0].square();
                if N == 2 {
                    powers[N - 1] = powers[N - 1].square();
                }
            }
            for (power, factor) in powers.iter_mut().zip(factors.into_iter().flatten()) {
                *power = *power * *factor;
            }
            powers
        },
    )
}

/// brainpoolP256t1, to which (x, y) ↦ (x·Z², y·Z³) maps brainpoolP256r1 (RFC 5639).
#[derive(Clone, Copy)]
pub(crate) struct BrainpoolTwist;

#[derive(Clone, Copy)]
pub(crate) struct BrainpoolOrder;

impl Modulus for BrainpoolTwist {
    const PRIME: Limbs =
        limbs::from_hex("a9fb57dba1eea9bc3e660a909d838d726e3bf623d52620282013481d1f6e5377");
}

impl Modulus for BrainpoolOrder {
    const PRIME: Limbs =
        limbs::from_hex("a9fb57dba1eea9bc3e660a909d838d718c397aa3b561a6f7901e0e82974856a7");
}

impl BrainpoolTwist {
    /// Z.
    pub(crate) const SCALE: Residue<Self> =
        Residue::from_hex("3e2d4bd9597b58639ae7aa669cab9837cf5cf20a2c852d10f655668dfc150ef0");
}

impl EngineCurve for BrainpoolTwist {
    type Order = BrainpoolOrder;
    const GENERATOR: TableEntry = TableEntry::new::<Self>(
        Residue::from_hex("a3e8eb3cc1cfe7b7732213b23a656149afa142c47aafbc2b79a191562e1305f4"),
        Residue::from_hex("2d996c823439c56d7f7b22e14644417e69bcb6de39d027001dabe8f35b25c9be"),
    );

    fn twist_x(x: Residue<Self>) -> Residue<Self> {
        x * Self::SCALE.square()
    }
}
