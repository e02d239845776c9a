//! Whether to verify in batches, and where their weights come from.

use rand_chacha::ChaCha20Rng;
use wayseal_ec::BatchEffort;
use wayseal_ec::rand_core::SeedableRng;
use zeroize::Zeroizing;

/// The first and the longest pause after batches fail, in messages.
const MIN_PAUSE: u64 = 256;
const MAX_PAUSE: u64 = 65_536;

pub(super) struct Batching {
    seed: Zeroizing<[u8; 32]>,
    /// Messages before this round.
    clock: u64,
    resume_at: u64,
    next_pause: u64,
}

impl Batching {
    pub(super) fn new(seed: [u8; 32]) -> Self {
        Self { seed: Zeroizing::new(seed), clock: 0, resume_at: 0, next_pause: MIN_PAUSE }
    }

    /// The weights for the chunk that starts at `position` in this round, or `None` during a pause.
    /// Each chunk has a stream of its own, so no weight is ever used again.
    pub(super) fn weights(&self, position: usize) -> Option<ChaCha20Rng> {
        (!self.is_paused()).then(|| self.stream(position))
    }

    pub(super) fn is_paused(&self) -> bool {
        self.clock < self.resume_at
    }

    fn stream(&self, position: usize) -> ChaCha20Rng {
        let mut rng = ChaCha20Rng::from_seed(*self.seed);
        rng.set_stream(self.clock + position as u64);
        rng
    }

    /// A seed for another thread's receiver, from a stream that nothing else gets.
    #[cfg(feature = "rayon")]
    pub(super) fn new_seed(&mut self) -> Zeroizing<[u8; 32]> {
        let mut seed = Zeroizing::new([0; 32]);
        wayseal_ec::rand_core::Rng::fill_bytes(&mut self.stream(0), &mut *seed);
        self.clock += 1;
        seed
    }

    /// Batches that leave more than a quarter to the single verifier cost more than they save.
    pub(super) fn end_round(
        &mut self,
        messages: usize,
        efforts: impl Iterator<Item = BatchEffort>,
    ) {
        self.clock += messages as u64;
        let (batched, accepted) =
            efforts.fold((0, 0), |sum, effort| (sum.0 + effort.batched, sum.1 + effort.accepted));
        if 4 * accepted < 3 * batched {
            // Longer than the round itself, so that most traffic is spared whatever its size.
            self.next_pause = self.next_pause.max(4 * messages as u64);
            self.resume_at = self.clock + self.next_pause;
            self.next_pause = (2 * self.next_pause).min(MAX_PAUSE);
        } else if batched > 0 {
            self.next_pause = (self.next_pause / 2).max(MIN_PAUSE);
        }
    }
}

#[cfg(test)]
mod tests {
    use wayseal_ec::rand_core::Rng;

    use super::*;

    fn batches_tried(batching: &mut Batching, rounds: usize, accepted: usize) -> usize {
        let mut round = || {
            let mut effort = BatchEffort::default();
            let is_tried = batching.weights(0).is_some();
            effort.batched = 64;
            effort.accepted = accepted;
            batching.end_round(64, is_tried.then_some(effort).into_iter());
            is_tried
        };
        (0..rounds).filter(|_| round()).count()
    }

    #[test]
    fn failing_batches_become_rare_and_good_ones_come_back() {
        let mut batching = Batching::new([0; 32]);
        assert_eq!(batches_tried(&mut batching, 100, 56), 100);
        assert!((1..=12).contains(&batches_tried(&mut batching, 4000, 0)));
        assert!(batches_tried(&mut batching, 4000, 64) >= 2900);
    }

    #[test]
    fn weights_differ_by_seed_chunk_and_round() {
        let first = |batching: &Batching, position| batching.weights(position).unwrap().next_u64();
        let mut batching = Batching::new([0; 32]);
        let mut seen =
            std::vec![first(&batching, 0), first(&batching, 64), first(&Batching::new([1; 32]), 0)];
        batching.end_round(128, [].into_iter());
        seen.push(first(&batching, 0));
        assert_eq!(seen.iter().collect::<std::collections::BTreeSet<_>>().len(), 4);
    }
}
