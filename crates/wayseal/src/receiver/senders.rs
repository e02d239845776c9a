//! The certificates that have signed messages.
//!
//! Any that was seen resolves later digests. One is proven once it chains to an anchor and a
//! signature under it verifies. A new certificate takes the place of one that has fallen silent,
//! and in a full store that of an unproven one.

#[cfg(feature = "alloc")]
use super::sum_record::SumRecord;
use crate::pool::{BucketHash, Handle, Pool, Slot, Standing, Store, is_silent};
use crate::trust::{Epoch, Judgement};
use crate::wire::{Certificate, Layout};
use crate::{Digest, HashedId8, Reason, Time};

/// A slot for a sender's certificate.
pub type SenderSlot = Slot<SenderEntry>;
pub(super) type SenderHandle = Handle<SenderEntry>;

/// What is known about a sender's certificate.
#[derive(Clone, Copy)]
pub struct SenderEntry {
    layout: Layout,
    pub(super) hash: Digest,
    pub(super) last_heard: Time,
    /// Signatures that verified since it last got a table.
    pub(super) good_signatures: u8,
    /// Chains that lack an anchor have none: they can change within an epoch of trust, and are
    /// quick to judge again.
    judgement: Option<Judgement>,
    judged_in: Option<Epoch>,
    #[cfg(feature = "alloc")]
    pub(super) summing: SumRecord,
}

impl Slot<SenderEntry> {
    /// An unused slot.
    pub const EMPTY: Self = Self::holding(SenderEntry::BLANK);
}

impl SenderEntry {
    const BLANK: Self = Self {
        layout: Layout::EMPTY,
        hash: Digest::Sha256([0; 32]),
        last_heard: Time::MIN,
        good_signatures: 0,
        judgement: None,
        judged_in: None,
        #[cfg(feature = "alloc")]
        summing: SumRecord::BLANK,
    };

    pub(super) fn judgement_in(&self, epoch: Epoch) -> Option<&Judgement> {
        self.judgement.as_ref().filter(|_| self.judged_in == Some(epoch))
    }

    pub(super) fn keep_judgement(&mut self, judgement: Judgement, epoch: Epoch) {
        self.judgement = Some(judgement);
        self.judged_in = Some(epoch);
    }
}

/// The worst that has happened to a certificate that was seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Nothing,
    Silent,
    Crowded,
}

pub(super) struct Senders<'s> {
    pool: Pool<'s, SenderEntry, u8>,
    loss: Loss,
}

impl<'s> Senders<'s> {
    pub(super) fn new(store: Store<'s, SenderEntry, u8>, hash: BucketHash) -> Self {
        Self { pool: Pool::new(store, hash), loss: Loss::Nothing }
    }

    pub(super) fn find(&self, id: HashedId8) -> Option<SenderHandle> {
        self.pool.find((id, 0))
    }

    #[cfg(feature = "alloc")]
    pub(super) fn proven_count(&self) -> usize {
        self.pool.count(Standing::Proven)
    }

    #[cfg(feature = "alloc")]
    pub(super) fn fill(&self) -> crate::pool::Fill {
        self.pool.fill()
    }

    #[cfg(feature = "std")]
    pub(super) fn preallocate(&mut self) {
        self.pool.preallocate_kept();
    }

    /// Why there is no certificate for `id`.
    pub(super) fn reason_for_missing(&self, id: HashedId8) -> Reason {
        match self.loss {
            Loss::Nothing => Reason::UnknownSigner { id },
            Loss::Silent => Reason::SignerSilent { id },
            Loss::Crowded => Reason::SignerDropped { id },
        }
    }

    pub(super) fn get(&self, slot: SenderHandle) -> &SenderEntry {
        &self.pool[slot]
    }

    pub(super) fn get_mut(&mut self, slot: SenderHandle) -> &mut SenderEntry {
        &mut self.pool[slot]
    }

    pub(super) fn certificate(&self, slot: SenderHandle) -> Certificate<'_> {
        self.pool[slot].layout.over(self.pool.room(slot))
    }

    pub(super) fn standing(&self, slot: SenderHandle) -> Standing {
        self.pool.standing(slot)
    }

    /// Returns the certificate's slot.
    pub(super) fn admit(
        &mut self,
        certificate: &Certificate,
        hash: &Digest,
        now: Time,
    ) -> Result<SenderHandle, Reason> {
        let id = hash.id();
        let bytes = certificate.as_bytes();
        let found = self.find(id);
        match found {
            Some(slot) if self.pool[slot].hash == *hash => return Ok(slot),
            Some(slot) if self.standing(slot) == Standing::Proven => {
                return Err(Reason::IdCollision { id });
            }
            _ => {}
        }
        let limit = self.pool.share();
        if bytes.len() > limit {
            return Err(Reason::TooLong { what: "sender's certificate", len: bytes.len(), limit });
        }
        let slot = found.or_else(|| self.make_room(now)).ok_or(Reason::SignerDropped { id })?;
        let sender = SenderEntry {
            layout: certificate.layout(),
            hash: *hash,
            last_heard: now,
            ..SenderEntry::BLANK
        };
        self.pool.put(slot, (id, 0), sender, Standing::Unproven);
        self.pool.entry_mut(slot).1[..bytes.len()].copy_from_slice(bytes);
        Ok(slot)
    }

    fn make_room(&mut self, now: Time) -> Option<SenderHandle> {
        let silent = |standing| {
            self.pool.oldest(standing).filter(|&slot| is_silent(self.pool[slot].last_heard, now))
        };
        let spare = self.pool.spare(silent(Standing::Unproven).or(silent(Standing::Proven)));
        self.loss = self.loss.max(match spare {
            Some(slot) if !self.pool.is_in_use(slot) => Loss::Nothing,
            Some(_) => Loss::Silent,
            None => Loss::Crowded,
        });
        spare.or(self.pool.oldest(Standing::Unproven))
    }

    /// Notes a message that named this certificate and proved nothing.
    pub(super) fn mention(&mut self, slot: SenderHandle, now: Time) {
        if self.standing(slot) == Standing::Unproven {
            self.pool[slot].last_heard = now;
            self.pool.touch(slot, Standing::Unproven);
        }
    }

    /// A third of the slots is kept for newcomers: past that, the longest silent sender is demoted.
    pub(super) fn prove(&mut self, slot: SenderHandle, now: Time) {
        self.pool[slot].last_heard = now;
        self.pool.touch(slot, Standing::Proven);
        if self.pool.count(Standing::Proven) > self.pool.capacity() * 2 / 3
            && let Some(oldest) = self.pool.oldest(Standing::Proven)
        {
            self.pool.touch(oldest, Standing::Unproven);
        }
    }
}
