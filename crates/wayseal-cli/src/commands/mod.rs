//! One module for each subcommand.

pub(crate) mod inspect;
pub(crate) mod verify;
