//! Modular inversion by divsteps (Bernstein and Yang, "Fast constant-time gcd computation and
//! modular inversion", 2019), 62 steps at a time.

use super::limbs::{Limbs, opaque};
use super::{Modulus, Residue};

const STEPS: u32 = 62;
const LOW: i64 = (1 << STEPS) - 1;

/// Base 2^62. Only the last digit carries a sign.
type Signed = [i64; 5];

/// Maps (f, g) to 2^62 times their values 62 steps later. Each row's absolute sum is at most 2^62.
type Transition = [[i64; 2]; 2];

/// Invariant: `f·R² ≡ d·value` and `g·R² ≡ e·value` modulo the prime.
struct State {
    f: Signed,
    g: Signed,
    d: Signed,
    e: Signed,
}

/// Zero gives zero.
pub(super) fn invert_vartime<M: Modulus>(value: Residue<M>) -> Residue<M> {
    let mut state = State::new(value);
    let mut delta = 1;
    while state.g != [0; 5] {
        state.apply::<M>(&steps_vartime(&mut delta, state.f[0], state.g[0]));
    }
    state.finish()
}

/// As [`invert_vartime`], in constant time. Starting from δ = 1/2, 590 steps are enough for 256
/// bits (Wuille, "The safegcd implementation in libsecp256k1 explained").
pub(super) fn invert<M: Modulus>(value: Residue<M>) -> Residue<M> {
    let mut state = State::new(value);
    let mut twice_delta = 1;
    for _ in 0..590u32.div_ceil(STEPS) {
        state.apply::<M>(&steps(&mut twice_delta, state.f[0], state.g[0]));
    }
    state.finish()
}

#[inline(always)]
fn steps(twice_delta: &mut i64, f: i64, g: i64) -> Transition {
    // Each array is the value, then its row of the transition.
    let (mut f, mut g) = ([f, 1, 0], [g, 0, 1]);
    for _ in 0..STEPS {
        let [positive, odd] =
            [twice_delta.wrapping_neg() >> 63, -(g[0] & 1)].map(|mask| opaque(mask as u64) as i64);
        let swap = positive & odd;
        for (f, g) in f.iter_mut().zip(&mut g) {
            // An odd g has f added, or subtracted if δ is positive. Then f + (g − f) is the old g.
            *g = g.wrapping_add((*f ^ positive).wrapping_sub(positive) & odd);
            *f = f.wrapping_add(*g & swap);
        }
        *twice_delta = (*twice_delta ^ swap).wrapping_sub(swap).wrapping_add(2);
        (g[0], f[1], f[2]) = (g[0] >> 1, f[1] << 1, f[2] << 1);
    }
    [[f[1], f[2]], [g[1], g[2]]]
}

fn steps_vartime(delta: &mut i64, mut f: i64, mut g: i64) -> Transition {
    let (mut f_row, mut g_row) = ([1i64, 0], [0i64, 1]);
    let mut left = STEPS;
    loop {
        let zeros = (g | -1 << left).trailing_zeros();
        g >>= zeros;
        f_row = f_row.map(|entry| entry << zeros);
        *delta += i64::from(zeros);
        left -= zeros;
        if left == 0 {
            return [f_row, g_row];
        }
        if *delta > 0 {
            *delta = -*delta;
            (f, g) = (g, f.wrapping_neg());
            (f_row, g_row) = (g_row, f_row.map(|entry| -entry));
        }
        // No swap can happen for 1 − delta steps, so one multiple of f clears that many bits.
        // f·(f² − 2) is −1/f modulo 64.
        let bits = (1 - *delta).min(i64::from(left)).min(6);
        let minus_inverse = f.wrapping_mul(f.wrapping_mul(f).wrapping_sub(2));
        let multiple = g.wrapping_mul(minus_inverse) & ((1 << bits) - 1);
        g = g.wrapping_add(f.wrapping_mul(multiple));
        g_row = [g_row[0] + f_row[0] * multiple, g_row[1] + f_row[1] * multiple];
    }
}

impl State {
    fn new<M: Modulus>(value: Residue<M>) -> Self {
        Self {
            f: to_signed(&M::PRIME),
            g: to_signed(&value.0),
            d: [0; 5],
            e: to_signed(&M::R_SQUARED),
        }
    }

    /// Grows |d| and |e| by at most one prime.
    #[inline(always)]
    fn apply<M: Modulus>(&mut self, transition: &Transition) {
        let prime = to_signed(&M::PRIME);
        let exact = |row: &[i64; 2]| combine([(row[0], &self.f), (row[1], &self.g)]);
        let modular = |row: &[i64; 2]| {
            let low = row[0].wrapping_mul(self.d[0]).wrapping_add(row[1].wrapping_mul(self.e[0]));
            let multiple = low.wrapping_mul(M::NEGATED_INVERSE as i64) & LOW;
            combine([(row[0], &self.d), (row[1], &self.e), (multiple, &prime)])
        };
        *self = Self {
            f: exact(&transition[0]),
            g: exact(&transition[1]),
            d: modular(&transition[0]),
            e: modular(&transition[1]),
        };
    }

    /// With f = ±1, the inverse is ±d. At most 12 rounds ran, so adding 16 primes makes it positive.
    fn finish<M: Modulus>(&self) -> Residue<M> {
        let sign = i128::from(self.f[4] >> 63 | 1);
        let prime = to_signed(&M::PRIME);
        let mut carry = 0;
        let digits: [u64; 5] = core::array::from_fn(|i| {
            carry += sign * i128::from(self.d[i]) + 16 * i128::from(prime[i]);
            let digit = carry as i64 & LOW;
            carry >>= STEPS;
            digit as u64
        });
        let low = core::array::from_fn(|i| digits[i] >> (2 * i) | digits[i + 1] << (62 - 2 * i));
        Residue::from_integer(&Residue::<M>::reduce_product((low, [digits[4] >> 8, 0, 0, 0])))
    }
}

/// A sum of products that is a multiple of 2^62, divided by 2^62.
#[inline(always)]
fn combine<const N: usize>(terms: [(i64, &Signed); N]) -> Signed {
    let mut result = [0; 5];
    let mut carry = 0i128;
    for i in 0..5 {
        for (factor, value) in terms {
            carry += i128::from(factor) * i128::from(value[i]);
        }
        if i > 0 {
            result[i - 1] = carry as i64 & LOW;
        }
        carry >>= STEPS;
    }
    result[4] = carry as i64;
    result
}

#[inline(always)]
fn to_signed(limbs: &Limbs) -> Signed {
    let [a, b, c, d] = *limbs;
    [a, a >> 62 | b << 2, b >> 60 | c << 4, c >> 58 | d << 6, d >> 56].map(|word| word as i64 & LOW)
}
