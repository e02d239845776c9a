//! Multiplication by a secret scalar. Branches and addresses do not depend on it.

use zeroize::Zeroizing;

use super::comb::{BLOCKS, Shape};
use super::{recode, window};
use crate::declassify;
use crate::field::limbs::Limbs;
use crate::field::{Field, Modulus, Residue, TableEntry};
use crate::point::{Affine, Jacobian};

/// Reads the whole table, and keeps the entry that `digit` selects.
#[inline(always)]
fn select<M: Modulus>(table: &[TableEntry], digit: u16, width: usize) -> Affine<Residue<M>> {
    let (index, negative) = recode::split(digit, width);
    let (x, y) = TableEntry::scan(table, index).coordinates();
    (x, y.negate_in(negative.into()))
}

/// A running sum. With `COMPLETE`, every addition is followed by its repair, needed or not.
struct Sum<M, const COMPLETE: bool>(Option<Jacobian<Residue<M>>>);

impl<M: Modulus, const COMPLETE: bool> Sum<M, COMPLETE> {
    fn add(&mut self, addend: &Affine<Residue<M>>) {
        let Some(sum) = &mut self.0 else { return self.0 = Some(Jacobian::from_affine(addend)) };
        let was_identity = sum.add_distinct(addend);
        if COMPLETE {
            sum.repair_sum(addend, was_identity);
        }
    }

    fn double(&mut self) {
        self.0.iter_mut().for_each(Jacobian::double);
    }

    /// `None` for the identity, and without `COMPLETE` also if an addition was exceptional.
    ///
    /// That fact is not secret: it holds for a negligible share of scalars, which anyone can find.
    fn finish(self) -> Option<Affine<Residue<M>>> {
        let sum = self.0.filter(|sum| !declassify(sum.z.is_zero()))?;
        Some(Jacobian::scaled(sum.x, sum.y, sum.z.invert()))
    }
}

/// `scalar` times the point of a comb's `table`, plus `offset`. `None` for the identity.
pub(crate) fn with_comb<M: Modulus>(
    table: &[TableEntry],
    scalar: &Limbs,
    order: &Limbs,
    offset: Option<&Affine<Residue<M>>>,
) -> Option<Affine<Residue<M>>> {
    fn run<M: Modulus, const COMPLETE: bool>(
        table: &[TableEntry],
        digits: &recode::Digits,
        offset: Option<&Affine<Residue<M>>>,
    ) -> Option<Affine<Residue<M>>> {
        let shape = Shape::of(table);
        let mut sum = Sum::<M, COMPLETE>(None);
        for step in (0..shape.spacing).rev() {
            sum.double();
            for block in (0..BLOCKS).filter(|&block| step < shape.columns_in(block)) {
                let entries = &table[block * shape.block_len()..][..shape.block_len()];
                sum.add(&select(entries, digits[block * shape.spacing + step], shape.teeth));
            }
        }
        offset.into_iter().for_each(|offset| sum.add(offset));
        sum.finish()
    }
    let digits = Zeroizing::new(Shape::of(table).digits(scalar, order));
    run::<M, false>(table, &digits, offset).or_else(|| run::<M, true>(table, &digits, offset))
}

/// `scalar` times a public point. `None` for the identity.
pub(crate) fn with_point<M: Modulus>(
    point: &Affine<Residue<M>>,
    scalar: &Limbs,
    order: &Limbs,
) -> Option<Affine<Residue<M>>> {
    fn run<M: Modulus, const COMPLETE: bool>(
        table: &[TableEntry],
        digits: &recode::Digits,
    ) -> Option<Affine<Residue<M>>> {
        let mut sum = Sum::<M, COMPLETE>(None);
        for &digit in digits[..window::WINDOWS].iter().rev() {
            (0..window::WIDTH).for_each(|_| sum.double());
            sum.add(&select(table, digit, window::WIDTH));
        }
        sum.finish()
    }
    let mut multiples = heapless::Vec::<_, 1>::new();
    window::odd_multiples_vartime::<_, { window::MULTIPLES }, 1>(&mut multiples, &[*point]);
    let table = multiples[0].map(|(x, y)| TableEntry::new(x, y));
    let digits = Zeroizing::new(window::digits(scalar, order));
    run::<M, false>(&table, &digits).or_else(|| run::<M, true>(&table, &digits))
}
