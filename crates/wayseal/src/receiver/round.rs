//! A round of messages, up to the point where each can be committed.

use wayseal_ec::HAS_SMALL_STACK;

use super::Receiver;
use super::admission::FindCertificate;
use super::message::Message;
use super::pending::Pending;

/// Fewer messages than this leave the engine's shared inversions underused.
const MIN_CHUNK: usize = 64;
/// The most messages that are examined together.
pub(super) const CHUNK: usize = if HAS_SMALL_STACK {
    1
} else if cfg!(feature = "alloc") {
    256
} else {
    MIN_CHUNK
};
/// The most messages in a round. Without a heap, a round lives on the stack.
const ROUND: usize = if cfg!(feature = "alloc") && !HAS_SMALL_STACK { 8192 } else { CHUNK };

#[cfg(feature = "alloc")]
type Round<'m> = alloc::vec::Vec<Pending<'m>>;
#[cfg(not(feature = "alloc"))]
type Round<'m> = heapless::Vec<Pending<'m>, ROUND>;

/// The length of the rounds for `messages`. On the heap they are equal, so that none has a small sum.
#[inline]
pub(super) fn round_len(messages: usize) -> usize {
    if ROUND == CHUNK { ROUND } else { messages.div_ceil(messages.div_ceil(ROUND).max(1)).max(1) }
}

impl Receiver<'_> {
    #[inline]
    pub(super) fn start_round<'m>(
        &mut self,
        messages: impl Iterator<Item = Message<'m>>,
    ) -> Round<'m> {
        #[cfg(feature = "alloc")]
        let mut round = core::mem::take(&mut self.spare);
        #[cfg(not(feature = "alloc"))]
        let mut round = Round::new();
        round.extend(messages.map(Pending::new));
        round
    }

    /// Collecting keeps the memory. Giving it back after each round would cost many page faults.
    #[cfg(feature = "alloc")]
    pub(super) fn end_round(&mut self, round: Round) {
        self.spare = round.into_iter().map_while(|_| None).collect();
    }

    pub(super) fn gather_evidence<'m, const N: usize>(
        &mut self,
        round: &mut [Pending<'m>],
        elsewhere: FindCertificate<'_, 'm>,
    ) {
        self.trust.authorities.settle();
        round.iter_mut().for_each(Pending::parse);
        #[cfg(feature = "alloc")]
        match round {
            [alone] => self.shards.of_mut(alone.signer).fit_tables(self.hash),
            _ => self.shards.iter_mut().for_each(|shard| shard.fit_tables(self.hash)),
        }
        self.plan(round, elsewhere);
        #[cfg(feature = "alloc")]
        let summed = (N > 1).then(|| self.accept_by_sum(round)).flatten();
        #[cfg(not(feature = "alloc"))]
        let summed = None;
        self.provide_tables(round);

        // Large chunks make better batches, and small ones keep all threads busy to the end.
        let without_table = round
            .iter()
            .filter(|pending| pending.plan.is_some_and(|plan| plan.table.is_none()))
            .count();
        let chunks = match self.workers.count() {
            1 => 1,
            threads if 2 * without_table > round.len() => threads,
            threads => 8 * threads,
        };
        let len = round.len().div_ceil(chunks).next_multiple_of(MIN_CHUNK).min(N);
        let may_batch = N > 1 && without_table > 1 && summed.is_none();
        self.workers.for_each_chunk(round, len, |position, chunk| {
            #[cfg(feature = "alloc")]
            if chunk.iter().all(Pending::has_all_evidence) {
                return;
            }
            let weights = may_batch.then(|| self.batching.weights(position)).flatten();
            chunk[0].effort = self.examine::<N>(chunk, weights);
        });
        let efforts = round.iter().step_by(len).map(|pending| pending.effort);
        self.batching.end_round(round.len(), efforts.chain(summed));
        round.iter().for_each(|pending| self.shards.of_mut(pending.signer).tables.end_round(1));
        self.issuer_tables.end_round(round.len());
    }
}
