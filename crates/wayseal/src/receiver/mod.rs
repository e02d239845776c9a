//! The receiver. It takes messages in rounds: plan, examine, commit.

mod acceptance;
mod admission;
mod batching;
#[cfg(feature = "alloc")]
mod capacity;
mod commit;
#[cfg(feature = "rayon")]
mod crew;
mod entitlement;
mod examine;
#[cfg(feature = "std")]
mod heap;
mod judgement;
mod message;
#[cfg(feature = "alloc")]
mod objecting;
mod pending;
mod plan;
mod profile;
mod replay;
mod round;
mod senders;
mod shards;
mod storage;
#[cfg(feature = "alloc")]
mod sum_record;
#[cfg(feature = "alloc")]
mod summing;
#[cfg(feature = "alloc")]
mod table_budget;
mod tables;
#[cfg(feature = "alloc")]
mod usage;
mod workers;

use wayseal_ec::Backend;

use crate::pool::BucketHash;
use crate::{HashedId8, ListError, Policy, Reason, Report, Trust, TrustError};
use batching::Batching;
#[cfg(feature = "alloc")]
pub use capacity::Capacity;
pub use message::Message;
use pending::Pending;
pub use replay::{Accepted, HistorySlot};
use round::{CHUNK, round_len};
pub use senders::SenderSlot;
use shards::{Shard, Shards};
pub use storage::Storage;
pub use tables::TableSlot;
use tables::Tables;
#[cfg(feature = "alloc")]
pub use usage::StoreUse;
use workers::Workers;

/// Verifies messages against a [`Trust`], in bounded memory.
pub struct Receiver<'s> {
    trust: Trust<'s>,
    shards: Shards<'s>,
    issuer_tables: Tables<'s>,
    policy: Policy,
    backend: Backend,
    workers: Workers,
    batching: Batching,
    hash: BucketHash,
    /// The memory of the last round.
    #[cfg(feature = "alloc")]
    spare: alloc::vec::Vec<Pending<'static>>,
    /// The receivers of the other threads. Between calls, their shards are empty.
    #[cfg(feature = "rayon")]
    helpers: alloc::vec::Vec<Self>,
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
            shards: Shards {
                first: Shard::new(
                    storage.senders,
                    storage.histories,
                    storage.horizons,
                    storage.sender_tables,
                    hash,
                ),
                #[cfg(feature = "alloc")]
                others: alloc::vec::Vec::new(),
            },
            issuer_tables: Tables::new(storage.issuer_tables, hash),
            policy: Policy::default(),
            backend: Backend::detect(),
            workers: Workers::default(),
            batching: Batching::new(seed),
            hash,
            #[cfg(feature = "alloc")]
            spare: alloc::vec::Vec::new(),
            #[cfg(feature = "rayon")]
            helpers: alloc::vec::Vec::new(),
        }
    }

    /// Forgets which messages were accepted, so that **each of them counts as new again**. That is
    /// right between two recordings that have nothing to do with each other, and never on the air.
    pub fn clear_histories(&mut self) {
        self.shards.iter_mut().for_each(|shard| shard.histories.clear());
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

    /// Whether [`Self::verify_many`] and [`Self::verify_into`] use the current `rayon` thread pool.
    /// Reports are the same.
    #[cfg(feature = "rayon")]
    pub fn set_parallel(&mut self, parallel: bool) {
        self.workers.parallel = parallel;
    }

    /// What the receiver trusts, with the authorities that it has learned from traffic.
    pub fn trust(&self) -> &Trust<'s> {
        &self.trust
    }

    fn trust_mut(&mut self) -> &mut Trust<'s> {
        #[cfg(feature = "rayon")]
        self.helpers.clear();
        &mut self.trust
    }

    /// Whether the message names a certificate under which a signature has verified, and whose chain
    /// was sound. Anyone can name one, so this only tells whom to serve first under overload.
    #[cfg(feature = "alloc")]
    pub fn names_proven_sender(&self, spdu: &[u8]) -> bool {
        let mut pending = Pending::new(Message::new(spdu, None));
        pending.parse();
        let senders = &self.shards.of(pending.signer).senders;
        let slot = pending.signer.and_then(|id| senders.find(id));
        slot.is_some_and(|slot| senders.standing(slot) == crate::pool::Standing::Proven)
    }

    /// Whether a message that names its certificate by the digest `id` can be verified now.
    pub fn has_certificate(&self, id: HashedId8) -> bool {
        self.shards.of(Some(id)).senders.find(id).is_some()
            || self.trust.authorities.find(id).is_some()
    }

    /// Judges all later messages by `trust`, and returns what was trusted before.
    ///
    /// Senders, their tables and the replay histories stay. So do authorities that were learned
    /// from traffic, which count only if they chain to one of the new anchors.
    pub fn replace_trust(&mut self, mut trust: Trust<'s>) -> Trust<'s> {
        trust.authorities.succeed(&self.trust.authorities);
        core::mem::replace(self.trust_mut(), trust)
    }

    /// [`Trust::add_anchor`] on the receiver's own trust.
    pub fn add_anchor(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.trust_mut().add_anchor(certificate)
    }

    /// [`Trust::add_certificate`] on the receiver's own trust.
    pub fn add_certificate(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.trust_mut().add_certificate(certificate)
    }

    /// [`Trust::learn`] on the receiver's own trust.
    pub fn learn(&mut self, certificate: &crate::wire::Certificate) {
        self.trust_mut().learn(certificate);
    }

    /// [`Trust::add_crl`] on the receiver's own trust.
    pub fn add_crl(&mut self, file: &[u8]) -> Result<(), ListError> {
        self.trust_mut().add_crl(file)
    }

    /// [`Trust::add_trust_list`] on the receiver's own trust.
    pub fn add_trust_list(&mut self, spdu: &[u8]) -> Result<(), ListError> {
        self.trust_mut().add_trust_list(spdu)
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
        #[cfg(feature = "rayon")]
        if self.workers.count() > 1 {
            return self.verify_in_order(messages, each);
        }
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
        let len = round_len(messages.len());
        for (number, messages) in messages.chunks(len).enumerate() {
            let mut round = self.start_round(messages.iter().copied());
            let mut find = |position, id| find_certificate(number * len + position, id);
            self.gather_evidence::<CHUNK>(&mut round, &mut find);
            for (position, pending) in round.iter().enumerate() {
                each(self.commit(pending, position, &mut find));
            }
            #[cfg(feature = "alloc")]
            self.end_round(round);
        }
    }
}
