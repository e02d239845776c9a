//! Messages and certificates as JSON values or indented text, without judging trust.

mod describer;
mod inspector;
mod tree;

pub(crate) use describer::name;
pub use describer::{ChainLink, Describer};
pub use inspector::Inspector;
pub use tree::write_tree;
