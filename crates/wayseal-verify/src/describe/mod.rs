//! Messages and certificates as JSON values or indented text, without judging trust.

mod describer;
mod inspector;
mod items;
mod lists;
mod message;
mod tree;

pub(crate) use describer::name;
pub use describer::{ChainLink, Describer, headline, region};
pub use inspector::{Inspector, Protocols};
pub use items::{Items, carried_certificates};
pub use tree::write_tree;
