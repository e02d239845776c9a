//! Signed combs (Hamburg, "Fast and compact elliptic-curve cryptography", 2012): tables that
//! multiply a fixed point with few doublings.
//!
//! A scalar's bits are laid out in `teeth` rows. Each column selects one table entry. The columns
//! are cut into four blocks, each with its own part of the table, so that they share doublings.

use super::recode::{self, Digits, SignedBits};
use crate::field::limbs::Limbs;
use crate::field::{Field, LaneMask, MAX_LANES, TableEntry, Unreduced};
use crate::point::{Affine, Jacobian, add_to_each_vartime};

pub(crate) const BLOCKS: usize = 4;
pub(crate) const MIN_TEETH: usize = 4;
/// For tables that are filled at run time.
pub(crate) const MAX_TEETH: usize = if cfg!(small_stack) { 6 } else { 12 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) teeth: usize,
    pub(crate) columns: usize,
    /// Columns in a block: one more than the doublings needed.
    pub(crate) spacing: usize,
}

impl Shape {
    pub(crate) const fn with_teeth(teeth: usize) -> Self {
        let columns = 256u16.div_ceil(teeth as u16) as usize;
        Self { teeth, columns, spacing: columns.div_ceil(BLOCKS) }
    }

    /// The shape of a table that [`fill_vartime`] made.
    #[inline]
    pub(crate) fn of(table: &[TableEntry]) -> Self {
        Self::with_teeth((table.len() / BLOCKS).ilog2() as usize + 1)
    }

    pub(crate) const fn block_len(self) -> usize {
        1 << (self.teeth - 1)
    }

    pub(crate) const fn len(self) -> usize {
        BLOCKS * self.block_len()
    }

    /// The last block may be short.
    #[inline]
    pub(crate) fn columns_in(self, block: usize) -> usize {
        (self.columns - block * self.spacing).min(self.spacing)
    }

    #[inline]
    pub(crate) fn digits(self, scalar: &Limbs, order: &Limbs) -> Digits {
        SignedBits::new(scalar, order, self.teeth * self.columns).columns(self.teeth, self.columns)
    }
}

/// One lane's multiple of a point that has a table.
pub(crate) struct CombTerm<'a> {
    table: &'a [TableEntry],
    /// For each column, its entry's index within the block, and [`NEGATED`].
    entries: Digits,
}

const NEGATED: u16 = 1 << 15;

/// The terms of several lanes, all with tables of one shape.
#[derive(Clone, Copy)]
pub(crate) struct Combs<'a> {
    pub(crate) shape: Shape,
    pub(crate) terms: &'a [CombTerm<'a>],
}

impl<'a> CombTerm<'a> {
    #[inline]
    pub(crate) fn new(table: &'a [TableEntry], scalar: &Limbs, order: &Limbs) -> Self {
        let shape = Shape::of(table);
        let mut entries = shape.digits(scalar, order);
        for digit in &mut entries {
            let (index, negative) = recode::split(*digit, shape.teeth);
            *digit = index | (u16::from(negative) * NEGATED);
        }
        entries[..shape.spacing]
            .iter()
            .for_each(|entry| table[usize::from(entry & !NEGATED)].prefetch());
        Self { table, entries }
    }
}

impl<'a> Combs<'a> {
    /// `terms` may not be empty.
    pub(crate) fn new(terms: &'a [CombTerm<'a>]) -> Self {
        Self { shape: Shape::of(terms[0].table), terms }
    }

    /// The terms from the `group`th set of lanes on.
    #[inline(always)]
    pub(crate) fn group<F: Field>(self, group: usize) -> Self {
        Self { terms: &self.terms[group * F::LANES..], ..self }
    }

    /// A lane's entry, and whether it is negated.
    #[inline(always)]
    fn entry(self, lane: usize, block: usize, offset: usize) -> (&'a TableEntry, bool) {
        let term = recode::of_lane(self.terms, lane);
        let entry = term.entries[(block * self.shape.spacing + offset) % recode::MAX_DIGITS];
        (
            &term.table[block * self.shape.block_len() + usize::from(entry & !NEGATED)],
            entry & NEGATED != 0,
        )
    }

    /// The point that a block adds when `offset` doublings remain.
    #[inline(always)]
    pub(crate) fn addend_vartime<F: Field>(self, block: usize, offset: usize) -> Unreduced<F> {
        let mut entries = [&TableEntry::EMPTY; MAX_LANES];
        let mut negate = 0;
        for (lane, entry) in entries.iter_mut().enumerate().take(F::LANES) {
            let negated;
            (*entry, negated) = self.entry(lane, block, offset);
            negate |= LaneMask::from(negated) << lane;
        }
        F::gather_unreduced(|lane| entries[lane], negate)
    }

    #[inline(always)]
    pub(crate) fn prefetch_vartime<F: Field>(self, block: usize, offset: usize) {
        (0..F::LANES).for_each(|lane| self.entry(lane, block, offset).0.prefetch());
    }
}

/// Fills one table for each lane of `point`. The tables have the length of one [`Shape`].
///
/// Every entry is a fixed multiple of a point of prime order, so no addition is exceptional for
/// one point and not for another. The tests build every shape.
#[inline(never)]
pub(crate) fn fill_vartime<F: Field, const N: usize>(
    point: &Jacobian<F>,
    tables: &mut [&mut [TableEntry]],
) {
    let shape = Shape::of(tables[0]);
    let mut teeth = heapless::Vec::new();
    teeth_and_doubles(&mut teeth, point, shape);
    fill_from_teeth::<F, N>(&teeth, tables, shape);
}

#[inline(never)]
fn fill_from_teeth<F: Field, const N: usize>(
    teeth: &[Affine<F>],
    tables: &mut [&mut [TableEntry]],
    shape: Shape,
) {
    let tooth = |tooth: usize, block: usize| &teeth[2 * (tooth * BLOCKS + block)..][..2];
    let store = |tables: &mut [&mut [TableEntry]], index: usize, &(x, y): &Affine<F>| {
        F::scatter(x, y, |lane, entry| {
            if let Some(table) = tables.get_mut(lane) {
                table[index] = entry;
            }
        });
    };

    // Entry 0 of a block has every tooth but the top one negative.
    let first_entries: heapless::Vec<_, BLOCKS> = (0..BLOCKS)
        .map(|block| {
            F::compiled(
                #[inline(always)]
                || {
                    let mut sum = Jacobian::from_affine(&tooth(shape.teeth - 1, block)[0]);
                    for lower in 0..shape.teeth - 1 {
                        let (x, y) = tooth(lower, block)[0];
                        sum.add_distinct(&(x, y.negate_in(LaneMask::MAX)));
                    }
                    sum
                },
            )
        })
        .collect();
    for (block, entry) in Jacobian::to_affine_vartime(&first_entries).iter().enumerate() {
        store(tables, block * shape.block_len(), entry);
    }

    // Turning a tooth positive adds its double, and doubles the entries known.
    for level in 0..shape.teeth - 1 {
        let known = |i: usize| i % BLOCKS * shape.block_len() + i / BLOCKS;
        for start in (0..BLOCKS << level).step_by(N) {
            let mut sums = heapless::Vec::<Affine<F>, N>::new();
            F::compiled(
                #[inline(always)]
                || {
                    for i in (start..BLOCKS << level).take(N) {
                        sums.extend([F::gather(
                            |lane| &recode::of_lane(tables, lane)[known(i)],
                            0,
                        )]);
                    }
                },
            );
            add_to_each_vartime::<F, N>(
                &mut sums,
                #[inline(always)]
                |i| {
                    let (x, y) = tooth(level, (start + i) % BLOCKS)[1];
                    (x.into(), y.into())
                },
                drop,
                |_, _| debug_assert!(false, "table entries have distinct x"),
            );
            for (i, sum) in sums.iter().enumerate() {
                store(tables, known(start + i) + (1 << level), sum);
            }
        }
    }
}

/// Appends, for each tooth and each block in turn, the power of two times `point`, then its double.
#[inline(never)]
fn teeth_and_doubles<F: Field>(
    teeth: &mut heapless::Vec<Affine<F>, { 2 * BLOCKS * MAX_TEETH }>,
    point: &Jacobian<F>,
    shape: Shape,
) {
    /// The points that share an inversion.
    const SHARED: usize = 2 * BLOCKS * if cfg!(small_stack) { 1 } else { MAX_TEETH };
    let mut powers = heapless::Vec::<_, SHARED>::new();
    let mut power = *point;
    let mut exponent = 0;
    for tooth in 0..shape.teeth {
        for block in 0..BLOCKS {
            let position = tooth * shape.columns + block * shape.spacing;
            for wanted in [position, position + 1] {
                (exponent..wanted).for_each(|_| power.double());
                exponent = wanted;
                powers.extend([power]);
            }
        }
        if powers.is_full() || tooth + 1 == shape.teeth {
            teeth.extend(Jacobian::to_affine_vartime(&powers).iter().copied());
            powers.clear();
        }
    }
}
