//! Tables for brainpoolP256r1. They hold points of its twist, where the engine's formulas apply.

use crate::Key;
use crate::curves::BrainpoolTwist;
use crate::field::{Field, Kernel, MAX_LANES, Residue, TableEntry};
use crate::mul::comb;
use crate::mul::recode::of_lane;
use crate::point::Jacobian;

/// Requests whose tables have one size. A table is left alone if its key is not valid.
pub(super) struct FillTables<'r, 'k, 't>(pub(super) &'r mut [(Key<'k>, &'t mut [TableEntry])]);

impl Kernel<BrainpoolTwist> for FillTables<'_, '_, '_> {
    type Output = ();

    fn run<F: Field<Modulus = BrainpoolTwist>, const N: usize>(self) {
        for requests in self.0.chunks_mut(F::LANES) {
            let mut points = heapless::Vec::<_, MAX_LANES>::new();
            let mut tables = heapless::Vec::<_, MAX_LANES>::new();
            for (key, table) in requests {
                if let Some(point) = on_twist_vartime(key) {
                    points.extend([point]);
                    tables.extend([&mut **table]);
                }
            }
            if !points.is_empty() {
                let point = F::compiled(
                    #[inline(always)]
                    || Jacobian::from_affine(&F::gather(|lane| of_lane(&points, lane), 0)),
                );
                comb::fill_vartime::<F, N>(&point, &mut tables);
            }
        }
    }
}

fn on_twist_vartime(key: &Key) -> Option<TableEntry> {
    let [x, y] = key.resolve_vartime()?.coordinates().map(Residue::from_bytes_vartime);
    let (x, y) = Jacobian::scaled(x?, y?, BrainpoolTwist::SCALE);
    Some(TableEntry::new(x, y))
}
