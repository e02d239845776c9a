//! Fixed signed windows, for points that have no table.

use super::recode::{self, Digits, SignedBits};
use crate::field::limbs::Limbs;
use crate::field::{Field, MAX_LANES};
use crate::point::{Affine, Jacobian};

pub(crate) const WIDTH: usize = if cfg!(small_stack) { 4 } else { 5 };
pub(crate) const WINDOWS: usize = 256usize.div_ceil(WIDTH);
pub(crate) const MULTIPLES: usize = 1 << (WIDTH - 1);

/// A multiple of each lane's own point.
pub(crate) struct Windowed<F> {
    multiples: heapless::Vec<[Affine<F>; MULTIPLES], 1>,
    digits: heapless::Vec<Digits, MAX_LANES>,
}

impl<F: Field> Windowed<F> {
    /// Takes one scalar for each lane in use.
    pub(crate) fn new_vartime(
        point: &Affine<F>,
        scalars: impl Iterator<Item = Limbs>,
        order: &Limbs,
    ) -> Self {
        let digits = scalars.map(|scalar| digits(&scalar, order)).collect();
        let mut windowed = Self { multiples: heapless::Vec::new(), digits };
        odd_multiples_vartime::<F, MULTIPLES, 1>(
            &mut windowed.multiples,
            core::slice::from_ref(point),
        );
        windowed
    }

    #[inline(always)]
    pub(crate) fn addend_vartime(&self, window: usize) -> Affine<F> {
        let digit = |lane| recode::of_lane(&self.digits, lane)[window];
        let (index, negate) = recode::split_lanes::<F>(digit, WIDTH);
        F::reduce_both(F::pick_vartime(&self.multiples[0], &index, negate))
    }
}

pub(crate) fn digits(scalar: &Limbs, order: &Limbs) -> Digits {
    SignedBits::new(scalar, order, WIDTH * WINDOWS).windows(WIDTH, WINDOWS)
}

/// Appends P, 3P, 5P and so on to `tables`, for each of at most `N` points, with one inversion in all.
/// Co-Z additions (Meloni, 2007) take 4M + 2S each, and scaling 4M + 1S.
pub(crate) fn odd_multiples_vartime<F: Field, const COUNT: usize, const N: usize>(
    tables: &mut heapless::VecView<[Affine<F>; COUNT]>,
    points: &[Affine<F>],
) {
    F::compiled(
        #[inline(always)]
        || {
            // For each point: the ratio from each Z to the next, the last Z, and the product of
            // the last Z of the points before it.
            let mut scales = heapless::Vec::<([F; COUNT], F, F), N>::new();
            let mut product = F::one();
            for point in points {
                let mut twice = Jacobian::from_affine(point);
                twice.double();
                // `step` is 2P, kept on the Z of the newest multiple.
                let mut step = (twice.x, twice.y);
                let mut z = twice.z;
                // `extend` would copy these through the stack.
                let _ = tables.push([Jacobian::scaled(point.0, point.1, z); COUNT]);
                let Some(multiples) = tables.last_mut() else { return };
                let mut ratios = [z; COUNT];
                for i in 1..COUNT {
                    let (x, y) = multiples[i - 1];
                    let dx = F::reduce(x - step.0);
                    let dy = F::reduce(y - step.1);
                    let dx2 = dx.square();
                    let step_x = step.0 * dx2;
                    let x_scaled = x * dx2;
                    step = (step_x, step.1 * F::reduce(x_scaled - step_x));
                    let sum_x = F::reduce(dy.square() - step_x - x_scaled);
                    multiples[i] = (sum_x, F::reduce(dy * F::reduce(step_x - sum_x) - step.1));
                    ratios[i] = dx;
                    z = z * dx;
                }
                multiples[0] = *point;
                let _ = scales.push((ratios, z, product));
                product = product * z;
            }
            let mut inverse = product.invert_vartime();
            for (multiples, (ratios, z, before)) in tables.iter_mut().rev().zip(scales.iter().rev())
            {
                let mut z_inverse = inverse * *before;
                inverse = inverse * *z;
                for i in (1..COUNT).rev() {
                    multiples[i] = Jacobian::scaled(multiples[i].0, multiples[i].1, z_inverse);
                    z_inverse = z_inverse * ratios[i];
                }
            }
        },
    );
}
