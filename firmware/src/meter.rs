//! What an operation costs.

#[cfg(not(target_os = "none"))]
pub use crate::platform::cost_of;
#[cfg(target_os = "none")]
pub use crate::platform::meter::{cost_of, stack_peak};

#[derive(Clone, Copy)]
pub struct Cost {
    pub instructions: u32,
    pub stack_bytes: usize,
}

impl Cost {
    /// Prints the line that `cargo xtask firmware` reads.
    pub fn report(self, prefix: &str, name: &str) {
        crate::print(&[prefix, name], &[self.instructions, self.stack_bytes as u32]);
    }
}

/// Evaluates an expression, and reports its cost. It gets a section of its own, so that the linker
/// can tell what flash it needs.
#[macro_export]
macro_rules! measure {
    ($prefix:expr, $name:literal, $work:expr) => {{
        #[inline(never)]
        #[unsafe(link_section = concat!(".text.measured.", $prefix, $name))]
        fn apart<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        let (result, cost) = $crate::meter::cost_of(|| apart(core::hint::black_box(|| $work)));
        cost.report($prefix, $name);
        result
    }};
}
