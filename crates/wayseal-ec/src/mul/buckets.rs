//! One sum of thousands of multiples of public points, by buckets (Pippenger). Right for all inputs.
//!
//! The multipliers are cut into windows. Each of three stages then only sums [`Lists`] of points:
//!
//! 1. A bucket takes the points that have one digit in one window.
//! 2. A window's buckets form a rectangle, and each row and each column takes its buckets.
//! 3. Each power of two takes the rows and columns whose multipliers contain it.

use alloc::vec::Vec;
use core::ops::Range;

use super::lists::{Lists, Member, is_identity};
use super::multi::Weight;
use super::recode::{self, SignedBits};
use crate::Backend;
use crate::curves::EngineCurve;
use crate::field::limbs::Limbs;
use crate::field::{Modulus, Residue, TableEntry};
use crate::point::{Affine, Jacobian, total_vartime};

/// The bits of a weight, and half those of a scalar.
const HALF: usize = 128;

/// Some bits of every multiplier. Bucket k takes the digits ±(2k + 1).
struct Window {
    start: usize,
    width: usize,
    first_bucket: usize,
}

impl Window {
    fn buckets(&self) -> Range<usize> {
        self.first_bucket..self.first_bucket + (1 << (self.width - 1))
    }
}

/// Cuts the next half of the bits into the windows that cost `terms` terms the fewest additions.
fn add_windows(windows: &mut Vec<Window>, terms: usize) {
    // A bucket costs about as much as two terms.
    let cost = |count: &usize| {
        let wider = HALF % count;
        count * terms + ((count + wider) << (HALF / count))
    };
    let count = (10..=32).min_by_key(cost).unwrap_or(HALF);
    for number in 0..count {
        let before = windows.last();
        windows.push(Window {
            start: before.map_or(0, |it| it.start + it.width),
            width: HALF / count + usize::from(number < HALF % count),
            first_bucket: before.map_or(0, |it| it.buckets().end),
        });
    }
}

/// The sum of `points`, the first times `weights` and the others times `scalars`. `None` for the
/// identity.
pub(crate) fn sum_vartime<C: EngineCurve>(
    backend: Backend,
    points: &[TableEntry],
    weights: &[Weight],
    scalars: &[Limbs],
) -> Option<Affine<Residue<C>>> {
    let mut windows = Vec::new();
    add_windows(&mut windows, points.len());
    let low = windows.len();
    add_windows(&mut windows, scalars.len());

    let mut memberships = Vec::with_capacity(low * weights.len() + windows.len() * scalars.len());
    let weights = weights.iter().map(|weight| (weight.bits(), &windows[..low]));
    let scalars =
        scalars.iter().map(|it| (SignedBits::new(it, &C::Order::PRIME, 2 * HALF), &windows[..]));
    for (position, (bits, windows)) in weights.chain(scalars).enumerate() {
        memberships.extend(windows.iter().map(|window| {
            let digit = bits.word_at(window.start) as u16 & ((1 << window.width) - 1);
            let (bucket, is_negated) = recode::split(digit, window.width);
            ((window.first_bucket + usize::from(bucket)) as u32, Member::new(position, is_negated))
        }));
    }
    let count = windows.last().map_or(0, |window| window.buckets().end);
    let buckets = backend.run::<C, _>(Lists::new(points, count, &memberships));
    let (lines, line_sums) = sum_lines::<C>(backend, &windows, &buckets);
    let powers = sum_powers::<C>(backend, &lines, &line_sums);

    let mut sum = Jacobian { x: Residue::ONE, y: Residue::ONE, z: Residue::<C>::ZERO };
    for power in powers.iter().rev() {
        sum.double();
        if !is_identity(power) {
            sum.add_vartime(&power.coordinates());
        }
    }
    total_vartime([sum].into_iter())
}

/// A row or a column of buckets, whose sum counts `multiplier`·2^`start` times.
struct Line {
    multiplier: usize,
    start: usize,
}

/// With k = row·columns + column, the digit 2k + 1 is 2·columns·row plus 2·column + 1.
fn sum_lines<C: Modulus>(
    backend: Backend,
    windows: &[Window],
    buckets: &[TableEntry],
) -> (Vec<Line>, Vec<TableEntry>) {
    let mut lines = Vec::new();
    let mut memberships = Vec::with_capacity(2 * buckets.len());
    for window in windows {
        let column_bits = window.width / 2;
        let columns = 1 << column_bits;
        let first = lines.len();
        let rows = (1..window.buckets().len() / columns).map(|row| 2 * columns * row);
        let multipliers = (0..columns).map(|column| 2 * column + 1).chain(rows);
        lines.extend(multipliers.map(|multiplier| Line { multiplier, start: window.start }));
        for (k, bucket) in
            window.buckets().enumerate().filter(|&(_, it)| !is_identity(&buckets[it]))
        {
            let member = Member::new(bucket, false);
            memberships.push(((first + (k & (columns - 1))) as u32, member));
            if let Some(row) = (k >> column_bits).checked_sub(1) {
                memberships.push(((first + columns + row) as u32, member));
            }
        }
    }
    let sums = backend.run::<C, _>(Lists::new(buckets, lines.len(), &memberships));
    (lines, sums)
}

/// The point that each power of two multiplies.
fn sum_powers<C: Modulus>(
    backend: Backend,
    lines: &[Line],
    sums: &[TableEntry],
) -> Vec<TableEntry> {
    let mut memberships = Vec::new();
    for (position, line) in lines.iter().enumerate().filter(|it| !is_identity(&sums[it.0])) {
        let bits =
            (0..=line.multiplier.ilog2() as usize).filter(|it| line.multiplier >> it & 1 == 1);
        memberships
            .extend(bits.map(|bit| ((line.start + bit) as u32, Member::new(position, false))));
    }
    backend.run::<C, _>(Lists::new(sums, 2 * HALF, &memberships))
}
