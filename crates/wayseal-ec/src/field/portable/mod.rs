//! Modular arithmetic in plain machine words, for any processor.

#[cfg(not(target_pointer_width = "64"))]
#[cfg_attr(umaal, allow(dead_code))]
pub(super) mod words32;
#[cfg(target_pointer_width = "64")]
pub(super) mod words64;
