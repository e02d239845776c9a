//! One module for each subcommand, and the options that several share.

pub(crate) mod bench;
pub(crate) mod inspect;
pub(crate) mod verify;

use wayseal::ec::Backend;

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendChoice {
    Auto,
    Portable,
}

impl BackendChoice {
    fn backend(self) -> Backend {
        match self {
            Self::Auto => Backend::detect(),
            Self::Portable => Backend::PORTABLE,
        }
    }
}
