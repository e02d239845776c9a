//! Scalar multiplication.

pub(crate) mod comb;
pub(crate) mod recode;
pub(crate) mod sum;
pub(crate) mod window;
