//! Modular inversion by divsteps (Bernstein and Yang, "Fast constant-time gcd computation and
//! modular inversion", 2019), a word's worth of steps at a time.

use super::limbs::{Limbs, opaque, unrolled};
use super::modulus::Modulus;

#[cfg(target_pointer_width = "64")]
type Wide = i128;
#[cfg(not(target_pointer_width = "64"))]
type Wide = i64;

const STEPS: u32 = isize::BITS - 2;
const LOW: isize = (1 << STEPS) - 1;
const DIGITS: usize = 256 / STEPS as usize + 1;
/// More than the rounds that 256 bits can take, at 741 steps.
const ROUND_BOUND: Wide = 32;

/// Base 2^STEPS. Only the last digit carries a sign.
type Signed = [isize; DIGITS];

/// Maps (f, g) to 2^STEPS times their values that many steps later. No row's absolute sum exceeds
/// 2^STEPS.
type Transition = [[isize; 2]; 2];

/// An inverse in Montgomery form, still to be reduced: its low 256 bits, and the word above them.
pub(super) type WideInverse = (Limbs, u64);

/// Invariant: `f·R² ≡ d·value` and `g·R² ≡ e·value` modulo the prime.
struct State {
    f: Signed,
    g: Signed,
    d: Signed,
    e: Signed,
}

/// Zero gives zero.
pub(super) fn invert_vartime<M: Modulus>(value: &Limbs) -> WideInverse {
    let mut state = State::new::<M>(value);
    let mut delta = 1;
    while state.g != [0; DIGITS] {
        state.apply::<M>(&steps_vartime(&mut delta, state.f[0], state.g[0]));
    }
    state.finish(const { &to_signed(&M::PRIME) })
}

/// As [`invert_vartime`], in constant time. Starting from δ = 1/2, 590 steps are enough for 256
/// bits (Wuille, "The safegcd implementation in libsecp256k1 explained").
pub(super) fn invert<M: Modulus>(value: &Limbs) -> WideInverse {
    let mut state = State::new::<M>(value);
    let mut twice_delta = 1;
    for _ in 0..590u32.div_ceil(STEPS) {
        state.apply::<M>(&steps(&mut twice_delta, state.f[0], state.g[0]));
    }
    state.finish(const { &to_signed(&M::PRIME) })
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline(always))]
fn steps(twice_delta: &mut isize, f: isize, g: isize) -> Transition {
    // Each array is the value, then its row of the transition.
    let mut f = [f, 1, 0];
    let mut g = [g, 0, 1];
    for _ in 0..STEPS {
        let positive = opaque(twice_delta.wrapping_neg() >> (isize::BITS - 1));
        let odd = opaque(-(g[0] & 1));
        let swap = positive & odd;
        unrolled!(i in [0, 1, 2] {
            let f = &mut f[i];
            let g = &mut g[i];
            // An odd g has f added, or subtracted if δ is positive. Then f + (g − f) is the old g.
            if cfg!(target_arch = "arm") {
                // There a short multiply-add is one instruction, of constant time.
                *g = g.wrapping_add(f.wrapping_mul(opaque(odd & (positive | 1))));
                *f = f.wrapping_sub(g.wrapping_mul(opaque(swap)));
            } else {
                *g = g.wrapping_add((*f ^ positive).wrapping_sub(positive) & odd);
                *f = f.wrapping_add(*g & swap);
            }
        });
        *twice_delta = (*twice_delta ^ swap).wrapping_sub(swap).wrapping_add(2);
        g[0] >>= 1;
        f[1] <<= 1;
        f[2] <<= 1;
    }
    [[f[1], f[2]], [g[1], g[2]]]
}

fn steps_vartime(delta: &mut isize, mut f: isize, mut g: isize) -> Transition {
    let mut f_row = [1isize, 0];
    let mut g_row = [0isize, 1];
    let mut left = STEPS;
    loop {
        let zeros = (g | -1 << left).trailing_zeros();
        g >>= zeros;
        f_row = [f_row[0] << zeros, f_row[1] << zeros];
        *delta += zeros as isize;
        left -= zeros;
        if left == 0 {
            return [f_row, g_row];
        }
        if *delta > 0 {
            *delta = -*delta;
            (f, g) = (g, f.wrapping_neg());
            (f_row, g_row) = (g_row, [-f_row[0], -f_row[1]]);
        }
        // No swap can happen for 1 − delta steps, so one multiple of f clears that many bits.
        // f·(f² − 2) is −1/f modulo 64.
        let bits = (1 - *delta).min(left as isize).min(6);
        let minus_inverse = f.wrapping_mul(f.wrapping_mul(f).wrapping_sub(2));
        let multiple = g.wrapping_mul(minus_inverse) & ((1 << bits) - 1);
        g = g.wrapping_add(f.wrapping_mul(multiple));
        g_row = [g_row[0] + f_row[0] * multiple, g_row[1] + f_row[1] * multiple];
    }
}

impl State {
    fn new<M: Modulus>(value: &Limbs) -> Self {
        Self {
            f: const { to_signed(&M::PRIME) },
            g: to_signed(value),
            d: [0; DIGITS],
            e: to_signed(&M::R_SQUARED),
        }
    }

    /// Grows |d| and |e| by at most one prime.
    #[inline(always)]
    fn apply<M: Modulus>(&mut self, transition: &Transition) {
        let Self { f, g, d, e } = self;
        let prime = const { &to_signed(&M::PRIME) };
        let multiple = |row: &[isize; 2]| {
            let low = row[0].wrapping_mul(d[0]).wrapping_add(row[1].wrapping_mul(e[0]));
            low.wrapping_mul(M::NEGATED_INVERSE as isize) & LOW
        };
        let multiples = [multiple(&transition[0]), multiple(&transition[1])];
        if M::AVOIDS_LONG_MULTIPLY {
            transform::<true, true>(f, g, transition, [0; 2], prime);
            transform::<true, true>(d, e, transition, multiples, prime);
        } else {
            transform::<false, false>(f, g, transition, [0; 2], prime);
            transform::<true, false>(d, e, transition, multiples, prime);
        }
    }

    /// With f = ±1, the inverse is ±d. Adding more primes than there were rounds makes it positive.
    fn finish(&self, prime: &Signed) -> WideInverse {
        let sign = opaque(self.f[DIGITS - 1] >> (isize::BITS - 1));
        let mut carry = 0;
        let mut words = [0; 6];
        for (i, &prime) in prime.iter().enumerate() {
            carry += ((self.d[i] ^ sign) - sign) as Wide + ROUND_BOUND * prime as Wide;
            let digit = (carry as isize & LOW) as u64;
            let start = i * STEPS as usize;
            words[start / 64] |= digit << (start % 64);
            words[start / 64 + 1] |= digit >> 1 >> (63 - start % 64);
            carry >>= STEPS;
        }
        let [a, b, c, d, top, _] = words;
        ([a, b, c, d], top)
    }
}

#[inline(always)]
fn product<const BY_HALVES: bool>(a: isize, b: isize) -> Wide {
    #[cfg(not(target_pointer_width = "64"))]
    if BY_HALVES {
        return super::halves::signed_product(a, b);
    }
    a as Wide * b as Wide
}

/// Maps (a, b) by `transition`, and divides by 2^STEPS. With `MODULAR`, it first adds the multiples
/// of the prime that make the division exact.
#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline(always))]
fn transform<const MODULAR: bool, const BY_HALVES: bool>(
    a: &mut Signed,
    b: &mut Signed,
    transition: &Transition,
    multiples: [isize; 2],
    prime: &Signed,
) {
    let mut carries: [Wide; 2] = [0; 2];
    for i in 0..DIGITS {
        unrolled!(row in [0, 1] {
            carries[row] += product::<BY_HALVES>(transition[row][0], a[i]);
            carries[row] += product::<BY_HALVES>(transition[row][1], b[i]);
            if MODULAR {
                carries[row] += product::<BY_HALVES>(multiples[row], prime[i]);
            }
        });
        if i > 0 {
            a[i - 1] = carries[0] as isize & LOW;
            b[i - 1] = carries[1] as isize & LOW;
        }
        carries = [carries[0] >> STEPS, carries[1] >> STEPS];
    }
    a[DIGITS - 1] = carries[0] as isize;
    b[DIGITS - 1] = carries[1] as isize;
}

#[cfg_attr(small_stack, inline(never))]
#[cfg_attr(not(small_stack), inline(always))]
const fn to_signed(&[a, b, c, d]: &Limbs) -> Signed {
    let words = [a, b, c, d, 0];
    let mut digits = [0; DIGITS];
    let mut i = 0;
    while i < DIGITS {
        let word = i * STEPS as usize / 64;
        let shift = i * STEPS as usize % 64;
        digits[i] = (words[word] >> shift | words[word + 1] << 1 << (63 - shift)) as isize & LOW;
        i += 1;
    }
    digits
}
