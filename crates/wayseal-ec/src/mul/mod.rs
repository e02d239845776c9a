//! Scalar multiplication.

#[cfg(feature = "alloc")]
pub(crate) mod buckets;
pub(crate) mod comb;
#[cfg(feature = "alloc")]
mod lists;
pub(crate) mod multi;
pub(crate) mod recode;
pub(crate) mod secret;
pub(crate) mod sum;
pub(crate) mod window;
