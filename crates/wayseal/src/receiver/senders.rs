//! The certificates that have signed messages.
//!
//! Any that was seen resolves later digests. One is proven once it chains to an anchor and a
//! signature under it verifies. A new certificate evicts only an unproven one.

use crate::pool::{BucketHash, Pool, Slot, Standing};
use crate::storage::Store;
use crate::trust::SignerChain;
use crate::wire::{Certificate, Layout};
use crate::{Digest, HashedId8, Reason};

/// What is known about a sender's certificate.
#[derive(Clone, Copy)]
pub struct Sender {
    layout: Layout,
    pub(super) hash: Digest,
    /// Signatures that verified since it last got a table.
    pub(super) good_signatures: u8,
    /// The judgement of its chain, and the epoch of trust in which it was made. Chains that lack
    /// an anchor are not kept: they can change within an epoch, and are quick to judge again.
    pub(super) chain: Option<(u32, Result<SignerChain, Reason>)>,
}

impl Slot<Sender> {
    /// An unused slot.
    pub const EMPTY: Self = Self::holding(Sender {
        layout: Layout::EMPTY,
        hash: Digest::Sha256([0; 32]),
        good_signatures: 0,
        chain: None,
    });
}

impl Sender {
    pub(super) fn chain_in(&self, epoch: u32) -> Option<&Result<SignerChain, Reason>> {
        self.chain.as_ref().filter(|(judged_in, _)| *judged_in == epoch).map(|(_, chain)| chain)
    }
}

pub(super) struct Senders<'s>(Pool<'s, Sender, u8>);

impl<'s> Senders<'s> {
    pub(super) fn new(store: Store<'s, Sender, u8>, hash: BucketHash) -> Self {
        Self(Pool::new(store, hash))
    }

    pub(super) fn find(&self, id: HashedId8) -> Option<usize> {
        self.0.find((id, 0))
    }

    pub(super) fn get(&self, slot: usize) -> &Sender {
        &self.0[slot]
    }

    pub(super) fn get_mut(&mut self, slot: usize) -> &mut Sender {
        &mut self.0[slot]
    }

    pub(super) fn certificate(&self, slot: usize) -> Certificate<'_> {
        self.0[slot].layout.over(self.0.room(slot))
    }

    pub(super) fn standing(&self, slot: usize) -> Standing {
        self.0.standing(slot)
    }

    /// Returns the certificate's slot.
    pub(super) fn admit(
        &mut self,
        certificate: &Certificate,
        hash: &Digest,
    ) -> Result<usize, Reason> {
        let (id, bytes, limit) = (hash.id(), certificate.as_bytes(), self.0.share());
        let slot = match self.find(id) {
            Some(slot) if self.0[slot].hash == *hash => return Ok(slot),
            Some(slot) if self.standing(slot) == Standing::Proven => {
                return Err(Reason::IdCollision { id });
            }
            found => found.or(self.0.vacant()).or(self.0.oldest(Standing::Unproven)),
        };
        let too_long = Reason::TooLong { what: "sender's certificate", len: bytes.len(), limit };
        let slot = slot.filter(|_| bytes.len() <= limit).ok_or(too_long)?;
        let sender =
            Sender { layout: certificate.layout(), hash: *hash, good_signatures: 0, chain: None };
        self.0.put(slot, (id, 0), sender, Standing::Unproven);
        self.0.entry_mut(slot).1[..bytes.len()].copy_from_slice(bytes);
        Ok(slot)
    }

    /// Notes a message that named this certificate and proved nothing.
    pub(super) fn mention(&mut self, slot: usize) {
        if self.standing(slot) == Standing::Unproven {
            self.0.touch(slot, Standing::Unproven);
        }
    }

    /// A third of the slots is kept for newcomers: past that, the longest silent sender is demoted.
    pub(super) fn prove(&mut self, slot: usize) {
        self.0.touch(slot, Standing::Proven);
        if self.0.count(Standing::Proven) > self.0.capacity() * 2 / 3
            && let Some(oldest) = self.0.oldest(Standing::Proven)
        {
            self.0.touch(oldest, Standing::Unproven);
        }
    }
}
