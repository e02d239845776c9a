//! The receiver. It takes messages in rounds: plan, examine, commit.

mod acceptance;
mod admission;
mod batching;
#[cfg(feature = "alloc")]
mod capacity;
mod commit;
mod entitlement;
mod examine;
mod judgement;
mod message;
#[cfg(feature = "alloc")]
mod objecting;
mod pending;
mod plan;
mod profile;
mod replay;
mod senders;
mod storage;
mod tables;
mod workers;

use wayseal_ec::{Backend, HAS_SMALL_STACK};

use crate::pool::BucketHash;
use crate::{HashedId8, ListError, Policy, Reason, Report, Time, Trust, TrustError};
use admission::FindCertificate;
use batching::Batching;
#[cfg(feature = "alloc")]
pub use capacity::Capacity;
pub use message::Message;
use pending::Pending;
use replay::Histories;
pub use replay::{Accepted, HistorySlot};
pub use senders::SenderSlot;
use senders::Senders;
pub use storage::Storage;
pub use tables::TableSlot;
use tables::Tables;
use workers::Workers;

/// Fewer messages than this leave the engine's shared inversions underused.
const MIN_CHUNK: usize = 64;
/// The most messages that go to the engine together.
const CHUNK: usize = if HAS_SMALL_STACK {
    1
} else if cfg!(feature = "alloc") {
    256
} else {
    MIN_CHUNK
};
/// The messages in a round. Without a heap, a round lives on the stack.
const ROUND: usize = if cfg!(feature = "alloc") && !HAS_SMALL_STACK { 4096 } else { CHUNK };

/// Verifies messages against a [`Trust`], in bounded memory.
pub struct Receiver<'s> {
    trust: Trust<'s>,
    senders: Senders<'s>,
    histories: Histories<'s>,
    sender_tables: Tables<'s>,
    issuer_tables: Tables<'s>,
    policy: Policy,
    backend: Backend,
    workers: Workers,
    batching: Batching,
    hash: BucketHash,
    /// The caller's clock or, without one, the generation time of the last accepted message. It
    /// only tells which senders have fallen silent.
    clock: Time,
}

#[cfg(feature = "std")]
impl Receiver<'static> {
    /// A receiver that owns its storage. It fails only if the system has no random numbers.
    pub fn new(capacity: Capacity) -> std::io::Result<Self> {
        Self::with_trust(Trust::new(capacity)?, capacity)
    }

    /// The same with trust that was built apart. `capacity` then limits only the stores of traffic.
    pub fn with_trust(trust: Trust<'static>, capacity: Capacity) -> std::io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        let mut receiver = Self::with_storage(capacity.into(), seed);
        receiver.trust = trust;
        Ok(receiver)
    }
}

impl<'s> Receiver<'s> {
    /// A receiver with the default policy, the fastest back end, and no trust anchors.
    ///
    /// `seed` must be random, secret, and new for each receiver. The weights of batch verification
    /// come from it, through ChaCha20: **whoever knows it can have forged messages accepted.** It
    /// also keeps senders from choosing certificates that collide in the stores' hash tables.
    pub fn with_storage(storage: Storage<'s>, seed: [u8; 32]) -> Self {
        let hash = BucketHash::from_seed(&seed);
        Self {
            trust: Trust::with_storage(storage.authorities, storage.crls, &seed),
            senders: Senders::new(storage.senders, hash),
            histories: Histories::new(storage.histories, storage.horizons, hash),
            sender_tables: Tables::new(storage.sender_tables, hash),
            issuer_tables: Tables::new(storage.issuer_tables, hash),
            policy: Policy::default(),
            backend: Backend::detect(),
            workers: Workers::default(),
            batching: Batching::new(seed),
            hash,
            clock: Time::MIN,
        }
    }

    /// Forgets which messages were accepted, so that **each of them counts as new again**. That is
    /// right between two recordings that have nothing to do with each other, and never on the air.
    pub fn clear_histories(&mut self) {
        self.histories.clear();
    }

    /// Sets the policy for the messages from now on.
    pub fn set_policy(&mut self, policy: Policy) {
        self.policy = policy;
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Sets the instructions that P-256 runs on.
    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Whether [`Self::verify_many`] uses the current `rayon` thread pool. Reports are the same.
    #[cfg(feature = "rayon")]
    pub fn set_parallel(&mut self, parallel: bool) {
        self.workers.parallel = parallel;
    }

    /// What the receiver trusts, with the authorities that it has learned from traffic.
    pub fn trust(&self) -> &Trust<'s> {
        &self.trust
    }

    /// Judges all later messages by `trust`, and returns what was trusted before.
    ///
    /// Senders, their tables and the replay histories stay. So do authorities that were learned
    /// from traffic, which count only if they chain to one of the new anchors.
    pub fn replace_trust(&mut self, mut trust: Trust<'s>) -> Trust<'s> {
        trust.authorities.succeed(&self.trust.authorities);
        core::mem::replace(&mut self.trust, trust)
    }

    /// [`Trust::add_anchor`] on the receiver's own trust.
    pub fn add_anchor(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.trust.add_anchor(certificate)
    }

    /// [`Trust::add_certificate`] on the receiver's own trust.
    pub fn add_certificate(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.trust.add_certificate(certificate)
    }

    /// [`Trust::add_crl`] on the receiver's own trust.
    pub fn add_crl(&mut self, file: &[u8]) -> Result<(), ListError> {
        self.trust.add_crl(file)
    }

    /// [`Trust::add_trust_list`] on the receiver's own trust.
    pub fn add_trust_list(&mut self, spdu: &[u8]) -> Result<(), ListError> {
        self.trust.add_trust_list(spdu)
    }

    /// [`Trust::check_chain`] on the receiver's own trust.
    pub fn check_chain(&mut self, id: HashedId8) -> Result<(), Reason> {
        self.trust.check_chain(id)
    }

    /// Verifies one message.
    pub fn verify<'m>(&mut self, message: Message<'m>) -> Report<'m> {
        let mut round = [Pending::new(message)];
        self.gather_evidence::<1>(&mut round, &mut |_, _| None);
        self.commit(&round[0], 0, &mut |_, _| None)
    }

    /// Hands `each` the same reports, in the same order, as [`Self::verify`] would give one by one.
    /// With 64 messages or more it is several times faster, unless the build has a small stack.
    pub fn verify_many<'m>(&mut self, messages: &[Message<'m>], each: impl FnMut(Report<'m>)) {
        self.verify_many_with(messages, |_, _| None, each);
    }

    /// As [`Self::verify_many`], but asks `find_certificate` for a digest that the receiver cannot
    /// resolve, with the message's position. That is how a file's later frames serve earlier ones.
    /// It may ask twice, and trusts the answer no more than an attached certificate.
    pub fn verify_many_with<'m>(
        &mut self,
        messages: &[Message<'m>],
        mut find_certificate: impl FnMut(usize, HashedId8) -> Option<&'m [u8]>,
        mut each: impl FnMut(Report<'m>),
    ) {
        for (number, messages) in messages.chunks(ROUND).enumerate() {
            let pending = messages.iter().map(|message| Pending::new(*message));
            #[cfg(feature = "alloc")]
            let mut round: alloc::vec::Vec<_> = pending.collect();
            #[cfg(not(feature = "alloc"))]
            let mut round: heapless::Vec<_, ROUND> = pending.collect();
            let mut find = |position, id| find_certificate(number * ROUND + position, id);
            self.gather_evidence::<CHUNK>(&mut round, &mut find);
            for (position, pending) in round.iter().enumerate() {
                each(self.commit(pending, position, &mut find));
            }
        }
    }

    fn gather_evidence<'m, const N: usize>(
        &mut self,
        round: &mut [Pending<'m>],
        elsewhere: FindCertificate<'_, 'm>,
    ) {
        self.trust.authorities.settle();
        self.workers.for_each_chunk(round, N, |_, chunk| chunk.iter_mut().for_each(Pending::parse));
        self.plan(round, elsewhere);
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
        self.workers.for_each_chunk(round, len, |position, chunk| {
            let weights =
                (N > 1 && without_table > 1).then(|| self.batching.weights(position)).flatten();
            chunk[0].effort = self.examine::<N>(chunk, weights);
        });
        self.batching
            .end_round(round.len(), round.iter().step_by(len).map(|pending| pending.effort));
        self.sender_tables.end_round(round.len());
        self.issuer_tables.end_round(round.len());
    }
}
