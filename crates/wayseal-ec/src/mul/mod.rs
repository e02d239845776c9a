//! Scalar multiplication.

pub(crate) mod comb;
pub(crate) mod multi;
pub(crate) mod recode;
pub(crate) mod secret;
pub(crate) mod sum;
pub(crate) mod window;
