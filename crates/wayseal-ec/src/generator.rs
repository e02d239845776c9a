//! The generators' tables, computed by the build script.

use crate::curves::{EngineCurve, P256Prime};
use crate::field::TableEntry;

pub(crate) trait GeneratorTable: EngineCurve {
    /// A comb with the most teeth, so that no key's comb has a smaller spacing.
    fn generator_table() -> &'static [TableEntry];
}

impl GeneratorTable for P256Prime {
    fn generator_table() -> &'static [TableEntry] {
        static TABLE: &[TableEntry] = include!(concat!(env!("OUT_DIR"), "/p256_generator.rs"));
        TABLE
    }
}
