//! The Miller loop of the ate pairing, in homogeneous coordinates (Costello, Lange and Naehrig).
//!
//! Lines are scaled by factors in Fp4, which the final exponentiation removes.

use subtle::{Choice, ConditionallySelectable};

use super::{Base, Field, Fp2, Fp12, Quadratic, Tower};

/// So many share the squarings of one loop. No scheme but a batch under many keys has more.
pub(in crate::curve) const PAIRS_AT_ONCE: usize = 2;

/// The non-adjacent form of a constant, in odd digits below 2^(width - 1). The highest comes first.
pub(in crate::curve) fn signed_digits(mut constant: u128, width: u32) -> impl Iterator<Item = i8> {
    let mut digits = [0i8; 72];
    for digit in &mut digits {
        if constant & 1 == 1 {
            *digit = (constant as i8) << (8 - width) >> (8 - width);
            constant = constant.wrapping_add_signed((-*digit).into());
        }
        constant >>= 1;
    }
    digits.into_iter().rev().skip_while(|&digit| digit == 0)
}

/// One pair, and the multiple of its Q that the loop has reached.
pub(in crate::curve) struct Walk<F> {
    p: (F, F),
    pub(in crate::curve) q: (Fp2<F>, Fp2<F>),
    t: [Fp2<F>; 3],
    is_trivial: Choice,
}

impl<F: Tower> Walk<F> {
    /// `q` must be a member of G2 other than the identity. A trivial pair counts as 1.
    pub(in crate::curve) fn new(p: (F, F), q: (Fp2<F>, Fp2<F>), is_trivial: Choice) -> Self {
        let unless_trivial = |value, neutral| F::conditional_select(&value, &neutral, is_trivial);
        let p = (unless_trivial(p.0, F::ZERO), unless_trivial(p.1, F::ONE));
        Self { p, q, t: [q.0, q.1, Fp2::ONE], is_trivial }
    }

    /// Multiplies `f` by the value at P of the line run·y - rise·x + constant on the twist: 13M.
    #[inline(never)]
    fn times_line(&self, f: &mut Fp12<F>, run: Fp2<F>, rise: Fp2<F>, constant: Fp2<F>) {
        let a = run.scaled(self.p.1);
        let b = rise.scaled(-self.p.0);
        let c = Fp2::conditional_select(&constant, &Fp2::ZERO, self.is_trivial);
        let Quadratic(even, odd) = *f;
        let (low, high, both) = if F::TWIST_MULTIPLIES {
            // c + b·w² + a·w³
            (
                even.times_linear(c, b),
                odd.scaled(a).times_non_residue(),
                (even + odd).times_linear(c, a + b),
            )
        } else {
            // a + b·w + c·w³
            (even.scaled(a), odd.times_linear(b, c), (even + odd).times_linear(a + b, c))
        };
        *f = Quadratic(low + high.times_non_residue(), both - low - high);
    }

    #[inline(never)]
    fn double(&mut self, f: &mut Fp12<F>) {
        let [x, y, z] = self.t;
        let [yy, zz] = [y.squared(), z.squared()];
        let e = F::times_twist_constant(zz).thrice();
        let three_e = e.thrice();
        let run = (y + z).squared() - yy - zz;
        self.t = [
            (x * y * (yy - three_e)).twice(),
            (yy + three_e).squared() - e.twice().squared().thrice(),
            (yy * run).twice().twice(),
        ];
        self.times_line(f, run, x.squared().thrice(), yy - e);
    }

    #[inline(never)]
    pub(in crate::curve) fn add(&mut self, f: &mut Fp12<F>, (other_x, other_y): (Fp2<F>, Fp2<F>)) {
        let [x, y, z] = self.t;
        let run = x - other_x * z;
        let rise = y - other_y * z;
        let square = run.squared();
        let cube = square * run;
        let scaled = x * square;
        let h = cube + z * rise.squared() - scaled.twice();
        self.t = [run * h, rise * (scaled - h) - y * cube, z * cube];
        self.times_line(f, run, rise, rise * other_x - run * other_y);
    }
}

/// The product of the Miller functions for `length`.
pub(in crate::curve) fn miller_loop<F: Tower>(walks: &mut [Walk<F>], length: u128) -> Fp12<F> {
    let mut f = Fp12::ONE;
    for digit in signed_digits(length, 2).skip(1) {
        f = f.squared();
        for walk in &mut *walks {
            walk.double(&mut f);
            let (x, y) = walk.q;
            if digit != 0 {
                walk.add(&mut f, (x, if digit < 0 { -y } else { y }));
            }
        }
    }
    f
}
