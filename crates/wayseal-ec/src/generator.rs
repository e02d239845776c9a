//! The generators' tables, computed by the build script.

use crate::curves::{BrainpoolTwist, EngineCurve, P256Prime};
use crate::field::TableEntry;

pub(crate) trait GeneratorTable: EngineCurve {
    fn generator_table() -> &'static [TableEntry];
}

impl GeneratorTable for P256Prime {
    fn generator_table() -> &'static [TableEntry] {
        static TABLE: &[TableEntry] = include!(concat!(env!("OUT_DIR"), "/p256_generator.rs"));
        TABLE
    }
}

impl GeneratorTable for BrainpoolTwist {
    fn generator_table() -> &'static [TableEntry] {
        static TABLE: &[TableEntry] = include!(concat!(env!("OUT_DIR"), "/brainpool_generator.rs"));
        TABLE
    }
}

/// Small, because every lookup reads a whole block.
pub(crate) static P256_FOR_SECRETS: &[TableEntry] =
    include!(concat!(env!("OUT_DIR"), "/p256_for_secrets.rs"));
