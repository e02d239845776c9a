//! The operations that Wayseal's benchmarks time. Each checks its own result.
//!
//! The command times them with a clock, and the firmware counts their instructions. Each brings its
//! own [`Meter`].
#![cfg_attr(not(feature = "host"), no_std)]

/// Has `$meter` measure an expression. On bare metal the expression gets a section of its own, so
/// that the linker can tell what flash it needs.
macro_rules! measure {
    ($meter:expr, $name:literal, $work:expr) => {{
        #[allow(unsafe_code, reason = "the section is part of `.text` like any other")]
        #[inline(never)]
        #[cfg_attr(target_os = "none", unsafe(link_section = concat!(".text.measured.", $name)))]
        fn apart<R>(work: &mut impl FnMut() -> R) -> R {
            work()
        }
        let mut work = || $work;
        $crate::Meter::time($meter, $name, || apart(core::hint::black_box(&mut work)))
    }};
}

mod deadlines;
#[cfg(feature = "host")]
pub mod host;
pub mod pairing;

pub use deadlines::DEADLINES;

/// Records what operations cost.
pub trait Meter {
    /// Runs `work` once or more, records its cost, and returns its last result.
    fn time<T>(&mut self, name: &str, work: impl FnMut() -> T) -> T;

    /// Records the size of an encoding.
    fn size(&mut self, name: &str, bytes: usize);
}
