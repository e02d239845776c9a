//! Signed windows, for points that have no table. Lanes need fixed ones. A single lane lets them
//! slide, which saves a third of the additions.

use super::recode::{self, Digits, SignedBits};
use crate::field::limbs::{self, Limbs};
use crate::field::{Field, MAX_LANES};
use crate::point::{Affine, Jacobian};

pub(crate) const WIDTH: usize = if cfg!(small_stack) { 4 } else { 5 };
pub(crate) const WINDOWS: usize = 256usize.div_ceil(WIDTH);
pub(crate) const MULTIPLES: usize = 1 << (WIDTH - 1);
/// A sliding window can carry past a scalar's last bit.
const POSITIONS: usize = 257;

/// A multiple of each lane's own point.
pub(crate) struct Windowed<F> {
    multiples: heapless::Vec<[Affine<F>; MULTIPLES], 1>,
    /// For several lanes.
    digits: heapless::Vec<Digits, { if MAX_LANES > 1 { MAX_LANES } else { 0 } }>,
    /// For one lane.
    sparse: [i8; POSITIONS],
}

impl<F: Field> Windowed<F> {
    /// How many places of a scalar can have an addend.
    pub(crate) const STEPS: usize =
        if F::LANES == 1 { POSITIONS } else { (WINDOWS - 1) * WIDTH + 1 };

    /// Takes one scalar for each lane in use.
    pub(crate) fn new_vartime(
        point: &Affine<F>,
        scalars: impl Iterator<Item = Limbs>,
        order: &Limbs,
    ) -> Self {
        let mut windowed =
            Self { multiples: heapless::Vec::new(), digits: heapless::Vec::new(), sparse: [0; _] };
        for scalar in scalars {
            if F::LANES == 1 {
                write_sparse_vartime(&scalar, &mut windowed.sparse);
            } else {
                windowed.digits.extend([digits(&scalar, order)]);
            }
        }
        odd_multiples_vartime::<F, MULTIPLES, 1>(
            &mut windowed.multiples,
            core::slice::from_ref(point),
        );
        windowed
    }

    /// What is added when `offset` doublings remain.
    #[inline(always)]
    pub(crate) fn addend_vartime(&self, offset: usize) -> Option<Affine<F>> {
        let (index, negate) = if F::LANES == 1 {
            let digit = Some(self.sparse[offset]).filter(|&digit| digit != 0)?;
            ([u16::from(digit.unsigned_abs() / 2); MAX_LANES], (digit < 0).into())
        } else if offset.is_multiple_of(WIDTH) {
            recode::split_lanes::<F>(
                |lane| recode::of_lane(&self.digits, lane)[offset / WIDTH],
                WIDTH,
            )
        } else {
            return None;
        };
        Some(F::reduce_both(F::pick_vartime(&self.multiples[0], &index, negate)))
    }
}

/// The non-adjacent form: odd digits below 2^WIDTH, with at least WIDTH zeros between them.
fn write_sparse_vartime(scalar: &Limbs, digits: &mut [i8; POSITIONS]) {
    let bytes = limbs::to_be_bytes(scalar);
    let byte = |index: usize| bytes.get(31usize.wrapping_sub(index)).map_or(0, |&it| i32::from(it));
    let mut position = 0;
    let mut carry = 0;
    while position < POSITIONS {
        let bits = (byte(position / 8) | byte(position / 8 + 1) << 8) >> (position % 8);
        let value = (bits & ((2 << WIDTH) - 1)) + carry;
        if value & 1 == 1 {
            carry = value >> WIDTH;
            digits[position] = (value - (carry << (WIDTH + 1))) as i8;
            position += WIDTH;
        }
        position += 1;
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
