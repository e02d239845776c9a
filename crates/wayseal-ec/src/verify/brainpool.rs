//! Tables for brainpoolP256r1. They hold points of its twist, where the engine's formulas apply.

use crate::Key;
use crate::backend::run_portable;
use crate::curves::BrainpoolTwist;
use crate::field::{Field, Kernel, Residue, TableEntry};
use crate::mul::comb;
use crate::point::Jacobian;

struct Fill<'t>(TableEntry, &'t mut [TableEntry]);

impl Kernel<BrainpoolTwist> for Fill<'_> {
    type Output = ();

    fn run<F: Field<Modulus = BrainpoolTwist>, const N: usize>(self) {
        comb::fill_vartime::<F, N>(
            &Jacobian::from_affine(&F::gather(|_| &self.0, 0)),
            &mut [self.1],
        );
    }
}

/// Leaves the table alone if the key is not valid.
pub(super) fn fill_table_vartime(key: &Key, table: &mut [TableEntry]) {
    if let Some(key) = key.resolve_vartime()
        && let [Some(x), Some(y)] = key.coordinates().map(Residue::from_bytes_vartime)
    {
        let (x, y) = Jacobian::scaled(x, y, BrainpoolTwist::SCALE);
        run_portable(Fill(TableEntry::new(x, y), table));
    }
}
