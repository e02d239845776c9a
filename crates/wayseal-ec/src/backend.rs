//! The choice of field back end, made at run time.

use crate::HAS_SMALL_STACK;
#[cfg(vector_backends)]
use crate::field::x86_64::{avx2::Avx2, ifma::Ifma};
use crate::field::{Kernel, Modulus, Residue};

/// The instructions that P-256 and brainpoolP256r1 run on. Results are the same on all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(Instructions);

/// Each kind holds the proof that this processor has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Portable,
    #[cfg(vector_backends)]
    Avx2(Avx2),
    #[cfg(vector_backends)]
    Ifma(Ifma),
}

impl Backend {
    /// One signature at a time, in machine words. On 32-bit Arm with `umaal`, its field is assembly.
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// Four signatures at a time, if this processor has AVX2.
    pub fn avx2() -> Option<Self> {
        #[cfg(vector_backends)]
        return Avx2::detect().map(Instructions::Avx2).map(Self);
        #[cfg(not(vector_backends))]
        None
    }

    /// Eight signatures at a time, if this processor has AVX-512 IFMA.
    pub fn ifma() -> Option<Self> {
        #[cfg(vector_backends)]
        return Ifma::detect().map(Instructions::Ifma).map(Self);
        #[cfg(not(vector_backends))]
        None
    }

    /// Every back end that this processor has, the slowest first.
    pub fn all() -> impl Iterator<Item = Self> {
        [Some(Self::PORTABLE), Self::avx2(), Self::ifma()].into_iter().flatten()
    }

    /// The fastest back end that this processor has.
    pub fn detect() -> Self {
        Self::ifma().or(Self::avx2()).unwrap_or(Self::PORTABLE)
    }

    /// `portable`, `avx2` or `avx512-ifma`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Portable => "portable",
            #[cfg(vector_backends)]
            Instructions::Avx2(_) => "avx2",
            #[cfg(vector_backends)]
            Instructions::Ifma(_) => "avx512-ifma",
        }
    }

    /// How many signatures it works on at once.
    pub fn lanes(self) -> usize {
        match self.0 {
            Instructions::Portable => 1,
            #[cfg(vector_backends)]
            Instructions::Avx2(_) => Avx2::LANES,
            #[cfg(vector_backends)]
            Instructions::Ifma(_) => Ifma::LANES,
        }
    }

    /// Splits `items` into those for this back end and a remainder that is faster one by one.
    pub(crate) fn share_out<T>(self, items: &mut [T]) -> impl Iterator<Item = (Self, &mut [T])> {
        /// A group of lanes costs the same however few are filled, so this many go one by one.
        const TOO_FEW_FOR_LANES: usize = 2;
        let remainder = items.len() % self.lanes();
        let singly = if remainder <= TOO_FEW_FOR_LANES { remainder } else { 0 };
        let (grouped, single) = items.split_at_mut(items.len() - singly);
        [(self, grouped), (Self::PORTABLE, single)]
            .into_iter()
            .filter(|(_, items)| !items.is_empty())
    }

    pub(crate) fn run<M: Modulus, K: Kernel<M>>(self, kernel: K) -> K::Output {
        match self.0 {
            Instructions::Portable => {
                kernel.run::<Residue<M>, { if HAS_SMALL_STACK { 8 } else { 512 } }>()
            }
            #[cfg(vector_backends)]
            Instructions::Avx2(avx2) => avx2.run(kernel),
            #[cfg(vector_backends)]
            Instructions::Ifma(ifma) => ifma.run(kernel),
        }
    }
}
