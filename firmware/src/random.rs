//! Where a board's hardware generator goes.

use core::convert::Infallible;

use wayseal::HashAlgorithm;
use wayseal::ec::rand_core::{TryCryptoRng, TryRng, utils};

/// The emulated boards have no generator, so this one expands a provisioned seed, and **repeats
/// after every reset**. On real hardware, `try_fill_bytes` reads the generator's data register.
pub struct Generator {
    seed: [[u8; 16]; 2],
    counter: u128,
}

impl Generator {
    pub fn new(seed: [u8; 32]) -> Self {
        Self { seed: core::array::from_fn(|half| seed.as_chunks().0[half]), counter: 0 }
    }
}

impl TryRng for Generator {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, out: &mut [u8]) -> Result<(), Infallible> {
        for block in out.chunks_mut(32) {
            self.counter += 1;
            let input = [self.seed[0], self.seed[1], self.counter.to_le_bytes()];
            let output = HashAlgorithm::Sha256.digest(input.as_flattened());
            block.copy_from_slice(&output.as_bytes()[..block.len()]);
        }
        Ok(())
    }
}

impl TryCryptoRng for Generator {}
