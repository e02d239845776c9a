//! The points that tables hold.

use super::limbs::Limbs;

/// One point of a precomputed table. Every back end reads the same entries.
#[derive(Clone, Copy)]
#[repr(C)]
#[cfg_attr(not(small_stack), repr(align(64)))]
pub struct TableEntry(pub(crate) [Limbs; 2]);

impl TableEntry {
    /// The value to fill table storage with before it is used.
    pub const EMPTY: Self = Self([[0; 4]; 2]);
}
