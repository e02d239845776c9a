//! The receiver. It takes messages in rounds: plan, examine, commit.

mod batching;
mod commit;
mod examine;
mod judgement;
mod lists;
mod pending;
mod plan;
mod profile;
pub(crate) mod replay;
pub(crate) mod senders;
pub(crate) mod tables;
mod workers;

use wayseal_ec::{Backend, HAS_SMALL_STACK};

use crate::pool::BucketHash;
use crate::revocation::Revocations;
use crate::storage::Storage;
use crate::trust::{Authorities, Origin};
use crate::wire::Certificate;
use crate::{Digest, HashAlgorithm, HashedId8, Policy, Reason, Report, Time, TrustError};
use batching::Batching;
pub use lists::ListError;
use pending::{Pending, Source};
use replay::Histories;
use senders::Senders;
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

/// A received SPDU, and how it arrived.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Message<'m> {
    /// The SPDU. Bytes after its end are ignored.
    pub bytes: &'m [u8],
    /// The receiver's clock. Without one, freshness is not checked and a warning says so.
    pub now: Option<Time>,
    /// Replay is judged for each channel apart, since two radios may hear one message. 0 at first.
    pub channel: u32,
    /// The PSID in the WSMP header, if there was one. It must be the signed one.
    pub wsmp_psid: Option<u32>,
}

impl<'m> Message<'m> {
    /// A message on channel 0.
    pub fn new(bytes: &'m [u8], now: Option<Time>) -> Self {
        Self { bytes, now, channel: 0, wsmp_psid: None }
    }
}

/// Given a message's position in the round and the digest that it names, finds the certificate.
type FindCertificate<'f, 'm> = &'f mut dyn FnMut(usize, HashedId8) -> Option<&'m [u8]>;

fn find_elsewhere<'m>(
    find: FindCertificate<'_, 'm>,
    position: usize,
    id: HashedId8,
) -> Option<(Certificate<'m>, Digest)> {
    let certificate = Certificate::parse(find(position, id)?).ok()?;
    Some((certificate, certificate.hash())).filter(|(_, hash)| hash.id() == id)
}

struct Certificates<'s> {
    authorities: Authorities<'s>,
    senders: Senders<'s>,
}

impl Certificates<'_> {
    #[inline]
    fn at<'a>(
        &'a self,
        source: Source,
        pending: &'a Pending,
    ) -> Option<(Certificate<'a>, &'a Digest)> {
        match source {
            Source::Carried => {
                pending.carried.as_ref().map(|(certificate, hash)| (*certificate, hash))
            }
            Source::Sender(slot) => {
                Some((self.senders.certificate(slot), &self.senders.get(slot).hash))
            }
            Source::Authority(slot) => {
                Some((self.authorities.certificate(slot), &self.authorities.get(slot).hash))
            }
        }
    }

    /// Names the issuer's key: 0 if there is none.
    fn serial_of(&self, issuer: Option<usize>) -> u32 {
        issuer
            .filter(|&slot| self.authorities.issuer_key(slot).is_some())
            .map_or(0, |slot| self.authorities.get(slot).serial)
    }
}

/// Verifies messages against a set of trust anchors, in bounded memory.
pub struct Receiver<'s> {
    certificates: Certificates<'s>,
    revocations: Revocations<'s>,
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
    pub fn new(capacity: crate::Capacity) -> std::io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        Ok(Self::with_storage(capacity.into(), seed))
    }
}

impl<'s> Receiver<'s> {
    /// A receiver with the default policy, the fastest back end, and no trust anchors.
    ///
    /// `seed` must be random, secret, and new for each receiver. The weights of batch verification
    /// come from it, through ChaCha20: **whoever knows it can have forged messages accepted.** It
    /// also keeps senders from choosing certificates that collide in the stores' hash tables.
    pub fn with_storage(storage: Storage<'s>, seed: [u8; 32]) -> Self {
        let hash = BucketHash(u64::from_le_bytes(HashAlgorithm::Sha256.digest(&seed).tail()));
        Self {
            certificates: Certificates {
                authorities: Authorities::new(storage.authorities, hash),
                senders: Senders::new(storage.senders, hash),
            },
            revocations: Revocations::new(storage.crls),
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

    /// Sets the instructions that P-256 runs on.
    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Whether [`Self::verify_many`] uses the current `rayon` thread pool. Reports are the same.
    #[cfg(feature = "rayon")]
    pub fn set_parallel(&mut self, parallel: bool) {
        self.workers.parallel = parallel;
    }

    /// Trusts a certificate, self-signed or not, and the chains below it.
    pub fn add_anchor(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.certificates.authorities.add(&Certificate::parse(certificate)?, Origin::Anchor)
    }

    /// Makes a certificate known, in any order. It is trusted only if it chains to an anchor.
    pub fn add_certificate(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.certificates.authorities.add(&Certificate::parse(certificate)?, Origin::Given)
    }

    /// Whether a certificate that was added has a sound chain to an anchor.
    pub fn check_chain(&mut self, id: HashedId8) -> Result<(), Reason> {
        let authorities = &mut self.certificates.authorities;
        authorities.settle();
        let slot = authorities.find(id).ok_or(Reason::UnknownSigner { id })?;
        authorities.check_not_withdrawn(&authorities.lineage(id, authorities.certificate(slot)))?;
        authorities.chain_len(slot).map(drop)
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
        self.certificates.authorities.settle();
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
