//! Fixed signed windows, for points that have no table.

use super::recode::{self, Digits, SignedBits};
use crate::field::limbs::Limbs;
use crate::field::{Field, MAX_LANES};
use crate::point::{Affine, Jacobian};

pub(crate) const WIDTH: usize = 5;
pub(crate) const WINDOWS: usize = 256usize.div_ceil(WIDTH);
pub(crate) const MULTIPLES: usize = 1 << (WIDTH - 1);

/// A multiple of each lane's own point.
pub(crate) struct Windowed<F> {
    multiples: [Affine<F>; MULTIPLES],
    digits: heapless::Vec<Digits, MAX_LANES>,
}

impl<F: Field> Windowed<F> {
    /// Takes one scalar for each lane in use.
    pub(crate) fn new_vartime(
        point: &Affine<F>,
        scalars: impl Iterator<Item = Limbs>,
        order: &Limbs,
    ) -> Self {
        Self {
            multiples: odd_multiples_vartime(point),
            digits: scalars.map(|scalar| digits(&scalar, order)).collect(),
        }
    }

    #[inline(always)]
    pub(crate) fn addend_vartime(&self, window: usize) -> Affine<F> {
        let digit = |lane| recode::of_lane(&self.digits, lane)[window];
        let (index, negate) = recode::split_lanes::<F>(digit, WIDTH);
        F::pick_vartime(&self.multiples, &index, negate)
    }
}

pub(crate) fn digits(scalar: &Limbs, order: &Limbs) -> Digits {
    SignedBits::new(scalar, order, WIDTH * WINDOWS).windows(WIDTH, WINDOWS)
}

/// P, 3P, 5P and so on, by co-Z additions (Meloni, 2007): 4M + 2S each, then 4M + 1S to scale.
pub(crate) fn odd_multiples_vartime<F: Field, const COUNT: usize>(
    point: &Affine<F>,
) -> [Affine<F>; COUNT] {
    F::compiled(
        #[inline(always)]
        || {
            let mut twice = Jacobian::from_affine(point);
            twice.double();
            // `step` is 2P, kept on the Z of the newest multiple. `ratios` lead from one Z to the next.
            let mut step = (twice.x, twice.y);
            let mut multiples = [Jacobian::scaled(point.0, point.1, twice.z); COUNT];
            let mut ratios = [twice.z; COUNT];
            let mut z = twice.z;
            for i in 1..COUNT {
                let (x, y) = multiples[i - 1];
                let (dx, dy) = (F::reduce(x - step.0), F::reduce(y - step.1));
                let dx2 = dx.square();
                let (step_x, x_scaled) = (step.0 * dx2, x * dx2);
                step = (step_x, step.1 * F::reduce(x_scaled - step_x));
                let sum_x = F::reduce(dy.square() - step_x - x_scaled);
                multiples[i] = (sum_x, F::reduce(dy * F::reduce(step_x - sum_x) - step.1));
                ratios[i] = dx;
                z = z * dx;
            }
            let mut z_inverse = z.invert_vartime();
            for i in (1..COUNT).rev() {
                multiples[i] = Jacobian::scaled(multiples[i].0, multiples[i].1, z_inverse);
                z_inverse = z_inverse * ratios[i];
            }
            multiples[0] = *point;
            multiples
        },
    )
}
