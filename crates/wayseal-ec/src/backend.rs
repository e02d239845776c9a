//! The choice of field back end, made at run time.

use crate::HAS_SMALL_STACK;
use crate::curves::P256Prime;
#[cfg(vector_backends)]
use crate::field::x86_64::ifma::Ifma;
use crate::field::{Kernel, MAX_LANES, Modulus, Residue};

/// A group of lanes costs the same however few are filled, so this many items go one by one.
const TOO_FEW_FOR_LANES: usize = 2;

pub(crate) fn run_portable<M: Modulus, K: Kernel<M>>(kernel: K) -> K::Output {
    kernel.run::<Residue<M>, { if HAS_SMALL_STACK { 8 } else { 512 } }>()
}

/// The instructions that P-256 runs on. Results are the same on all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend {
    #[cfg(vector_backends)]
    ifma: Option<Ifma>,
}

impl Backend {
    /// One signature at a time, in machine words. On Cortex-M4 and M7 its field is assembly.
    pub const PORTABLE: Self = Self {
        #[cfg(vector_backends)]
        ifma: None,
    };

    /// The fastest back end that this processor has.
    pub fn detect() -> Self {
        Self {
            #[cfg(vector_backends)]
            ifma: Ifma::detect(),
        }
    }

    /// `portable` or `avx512-ifma`.
    pub fn name(self) -> &'static str {
        if self == Self::PORTABLE { "portable" } else { "avx512-ifma" }
    }

    /// Splits `items` into those for this back end and a remainder that is faster one by one.
    pub(crate) fn share_out<T>(self, items: &mut [T]) -> impl Iterator<Item = (Self, &mut [T])> {
        let remainder = items.len() & (MAX_LANES - 1);
        let singly =
            if self != Self::PORTABLE && remainder <= TOO_FEW_FOR_LANES { remainder } else { 0 };
        let (grouped, single) = items.split_at_mut(items.len() - singly);
        [(self, grouped), (Self::PORTABLE, single)]
            .into_iter()
            .filter(|(_, items)| !items.is_empty())
    }

    pub(crate) fn run<K: Kernel<P256Prime>>(self, kernel: K) -> K::Output {
        #[cfg(vector_backends)]
        if let Some(ifma) = self.ifma {
            return ifma.run(kernel);
        }
        run_portable(kernel)
    }
}
