//! Trust anchors and intermediates: which of them chain to an anchor, and what they vouch for.

mod chain;
mod listed;
mod roll;
mod succession;

use core::num::NonZeroU32;

use wayseal_ec::PublicKey;

use super::error::TrustError;
use super::signature::{self, IssuerKey};
use super::soundness;
use crate::pool::{BucketHash, Handle, Pool, PoolKey, Slot, Standing, Store};
use crate::wire::{Certificate, KeyIndicator, Layout, MAX_CHAIN_LEN, SignedData, Signer};
use crate::{CertificateFault, Digest, HashedId8, Reason, Time};
pub(crate) use chain::SignerChain;

/// A slot for a trust anchor or an intermediate certificate.
pub type AuthoritySlot = Slot<Authority>;
pub(crate) type AuthorityHandle = Handle<Authority>;

/// Names the key of an authority. It is new whenever a slot gets another certificate or key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Serial(pub(crate) NonZeroU32);

/// A stretch of time in which no sound chain changes, so that a judgement can be kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Epoch(NonZeroU32);

fn count_on(number: NonZeroU32) -> NonZeroU32 {
    number.checked_add(1).unwrap_or(NonZeroU32::MIN)
}

/// Where an authority's certificate came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// From a list that it signed. It is held apart, where no chain finds it, and may be evicted.
    ListSigner,
    /// From a message. Until it chains to an anchor, the next one may evict it.
    Learned,
    Given,
    /// An anchor for as long as a trust list says so.
    Listed,
    Anchor,
}

fn pool_key(id: HashedId8, origin: Origin) -> PoolKey {
    (id, u32::from(origin == Origin::ListSigner))
}

/// What is known about an authority's certificate.
#[derive(Clone, Copy)]
pub struct Authority {
    layout: Layout,
    pub(crate) hash: Digest,
    /// The id that it has with the `s` of its signature negated.
    twin: Option<HashedId8>,
    origin: Origin,
    pub(crate) serial: Serial,
    /// `None` if it is not valid, or is implicit and lacks its issuer.
    key: Option<PublicKey>,
    /// Whether the issuer's signature holds, once that has been checked.
    issued: Option<Result<(), CertificateFault>>,
    /// The length of its chain to an anchor, or why it has none. `None` until it is settled.
    chain: Option<Result<u8, Reason>>,
    /// If it is an anchor only because trust lists say so: when the last of them ends.
    listed_until: Option<Time>,
    /// The newest trust list that it has signed.
    last_list: Option<listed::LastList>,
    /// The entries of its [`roll`].
    roll_len: u16,
    /// Its trust list withdrew an authority that the roll had no room for.
    has_lost_withdrawal: bool,
}

impl Slot<Authority> {
    /// An unused slot.
    pub const EMPTY: Self = Self::holding(Authority::BLANK);
}

impl Authority {
    const BLANK: Self = Self {
        layout: Layout::EMPTY,
        hash: Digest::Sha256([0; 32]),
        origin: Origin::Learned,
        serial: Serial(NonZeroU32::MIN),
        key: None,
        issued: None,
        chain: None,
        twin: None,
        listed_until: None,
        last_list: None,
        roll_len: 0,
        has_lost_withdrawal: false,
    };
}

#[cfg_attr(feature = "alloc", derive(Clone))]
pub(crate) struct Authorities<'s> {
    pool: Pool<'s, Authority, u8>,
    last_serial: Serial,
    epoch: Epoch,
    is_settled: bool,
    has_trust_lists: bool,
}

impl<'s> Authorities<'s> {
    pub(crate) fn new(store: Store<'s, Authority, u8>, hash: BucketHash) -> Self {
        Self {
            pool: Pool::new(store, hash),
            last_serial: Serial(NonZeroU32::MIN),
            epoch: Epoch(NonZeroU32::MIN),
            is_settled: true,
            has_trust_lists: false,
        }
    }

    pub(crate) fn epoch(&self) -> Epoch {
        self.epoch
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn fill(&self) -> crate::pool::Fill {
        self.pool.fill()
    }

    pub(crate) fn has_trust_lists(&self) -> bool {
        self.has_trust_lists
    }

    pub(crate) fn find(&self, id: HashedId8) -> Option<AuthorityHandle> {
        self.pool.find(pool_key(id, Origin::Given))
    }

    pub(crate) fn find_list_signer(&self, id: HashedId8) -> Option<AuthorityHandle> {
        self.find(id).or(self.pool.find(pool_key(id, Origin::ListSigner)))
    }

    pub(crate) fn get(&self, slot: AuthorityHandle) -> &Authority {
        &self.pool[slot]
    }

    pub(crate) fn certificate(&self, slot: AuthorityHandle) -> Certificate<'_> {
        self.pool[slot].layout.over(self.pool.room(slot))
    }

    pub(crate) fn issuer_of(&self, certificate: &Certificate) -> Option<AuthorityHandle> {
        self.find(certificate.issuer().id()?)
    }

    pub(crate) fn issuer_key(&self, slot: AuthorityHandle) -> Option<IssuerKey<'_>> {
        let Authority { hash, key, .. } = &self.pool[slot];
        Some(IssuerKey { hash, key: key.as_ref()?, table: None })
    }

    /// Names the key of `issuer`, if it is known and has one.
    pub(crate) fn serial_of(&self, issuer: Option<AuthorityHandle>) -> Option<Serial> {
        let issuer = self.get(issuer?);
        issuer.key.is_some().then_some(issuer.serial)
    }

    /// The certificates from this one to its anchor, or why there is no sound chain.
    pub(crate) fn chain_len(&self, slot: AuthorityHandle) -> Result<u8, Reason> {
        self.pool[slot].chain.unwrap_or(Err(Reason::ChainTooLong))
    }

    pub(crate) fn is_anchored(&self, slot: AuthorityHandle) -> bool {
        matches!(self.pool[slot].chain, Some(Ok(_)))
    }

    /// Whether it was given by the caller, or has been proven since.
    pub(crate) fn is_kept(&self, slot: AuthorityHandle) -> bool {
        self.pool.standing(slot) == Standing::Proven
    }

    fn is_anchor(&self, hash: &Digest) -> bool {
        self.find(hash.id()).is_some_and(|slot| {
            self.pool[slot].origin >= Origin::Listed && self.pool[slot].hash == *hash
        })
    }

    /// Takes in the authorities that signed data carries. One that cannot be stored stays unknown,
    /// and the verdict says so.
    pub(crate) fn learn_from(&mut self, signed: &SignedData) {
        if let Signer::Certificates(chain) = signed.signer
            && chain.len() > 1
        {
            let issuers: heapless::Vec<Certificate, MAX_CHAIN_LEN> = chain.iter().skip(1).collect();
            for issuer in issuers.iter().rev() {
                self.learn(issuer);
            }
        }
        if let Some(Ok(requested)) = signed.header.requested_certificate.map(Certificate::parse) {
            self.learn(&requested);
        }
        self.settle();
    }

    /// Whether [`Self::learn_from`] could change anything, now or after other messages. What is kept
    /// is never evicted, so it cannot be learned again.
    #[cfg(feature = "rayon")]
    pub(crate) fn may_learn_from(&self, signed: &SignedData) -> bool {
        let is_new = |certificate: Certificate| {
            let hash = certificate.hash();
            !self
                .find(hash.id())
                .is_some_and(|slot| self.is_kept(slot) && self.pool[slot].hash == hash)
        };
        let requested =
            signed.header.requested_certificate.and_then(|it| Certificate::parse(it).ok());
        requested.is_some_and(is_new)
            || matches!(signed.signer, Signer::Certificates(chain) if chain.len() > 1 && chain.iter().skip(1).any(is_new))
    }

    /// It changes whenever an authority is learned.
    #[cfg(feature = "rayon")]
    pub(crate) fn revision(&self) -> (Epoch, Serial) {
        (self.epoch, self.last_serial)
    }

    /// Takes in a certificate from a message, if it is an authority's and there is room.
    ///
    /// Anyone can make an implicit certificate that seems to chain, and those that chain are never
    /// evicted, so only explicit ones are learned.
    pub(crate) fn learn(&mut self, certificate: &Certificate) {
        if !certificate.is_implicit() && !certificate.issue_permissions().is_empty() {
            let _ = self.add(certificate, Origin::Learned);
        }
    }

    fn next_serial(&mut self) -> Serial {
        self.last_serial = Serial(count_on(self.last_serial.0));
        self.last_serial
    }

    /// Call [`Self::settle`] before asking about any chain again.
    pub(crate) fn add(
        &mut self,
        certificate: &Certificate,
        origin: Origin,
    ) -> Result<HashedId8, TrustError> {
        let bytes = certificate.as_bytes();
        let hash = certificate.hash();
        let id = hash.id();
        let key = pool_key(id, origin);
        let slot = match self.pool.find(key) {
            Some(slot) if self.pool[slot].hash == hash => {
                self.raise(slot, origin);
                return Ok(id);
            }
            Some(slot) if self.is_kept(slot) => return Err(TrustError::IdCollision { id }),
            Some(slot) => slot,
            None => (self.pool.vacant().or(self.pool.oldest(Standing::Unproven)))
                .ok_or(TrustError::Full { limit: self.pool.capacity() })?,
        };
        if bytes.len() > self.pool.share() {
            return Err(TrustError::TooLong { len: bytes.len(), limit: self.pool.share() });
        }
        let authority = Authority {
            layout: certificate.layout(),
            hash,
            twin: certificate.twin_hash().map(|hash| hash.id()),
            serial: self.next_serial(),
            key: key_of(certificate, None),
            origin: origin.min(Origin::Learned),
            ..Authority::BLANK
        };
        self.pool.put(slot, key, authority, Standing::Unproven);
        self.pool.entry_mut(slot).1[..bytes.len()].copy_from_slice(bytes);
        self.is_settled = false;
        self.raise(slot, origin);
        Ok(id)
    }

    /// Gives a certificate the standing of `origin`, unless it has a higher one.
    fn raise(&mut self, slot: AuthorityHandle, origin: Origin) {
        if origin <= self.pool[slot].origin {
            return;
        }
        self.pool[slot].origin = origin;
        self.keep(slot);
        if origin == Origin::Anchor {
            self.pool[slot].listed_until = None;
            self.forget_chains();
        }
    }

    /// A newly kept certificate can lengthen a lineage, and so bring senders under more lists.
    fn keep(&mut self, slot: AuthorityHandle) {
        if !self.is_kept(slot) {
            self.pool.touch(slot, Standing::Proven);
            self.start_epoch();
        }
    }

    /// Has every sender's chain judged again.
    pub(crate) fn start_epoch(&mut self) {
        self.epoch = Epoch(count_on(self.epoch.0));
    }

    fn forget_chains(&mut self) {
        self.start_epoch();
        self.pool.handles().for_each(|slot| self.pool[slot].chain = None);
        self.is_settled = false;
    }

    /// Judges, from the anchors down, every chain that the certificates added since may change.
    pub(crate) fn settle(&mut self) {
        if core::mem::replace(&mut self.is_settled, true) {
            return;
        }
        let slots = self.pool.handles();
        for slot in slots.clone() {
            if self.pool[slot].key.is_none() || !self.is_anchored(slot) {
                self.pool[slot].chain = None;
            }
        }
        for _ in 0..MAX_CHAIN_LEN {
            for slot in slots.clone() {
                if self.pool[slot].chain.is_none() {
                    self.settle_one(slot);
                }
            }
        }
        for slot in slots {
            self.pool[slot].chain.get_or_insert(Err(Reason::ChainTooLong));
        }
    }

    /// Does nothing while the issuer is still unsettled.
    fn settle_one(&mut self, slot: AuthorityHandle) {
        let Authority { hash, origin, mut key, mut issued, .. } = self.pool[slot];
        let certificate = self.certificate(slot);
        let issuer = self.issuer_of(&certificate);
        let needs_issuer = origin < Origin::Listed || certificate.is_implicit();
        if needs_issuer && issuer.is_some_and(|issuer| self.pool[issuer].chain.is_none()) {
            return;
        }
        let issuer_key = issuer.and_then(|issuer| self.issuer_key(issuer));
        // An implicit key follows its issuer, which may have been replaced.
        if matches!(certificate.key(), KeyIndicator::Reconstruction(_)) {
            key = key_of(&certificate, issuer_key);
        }
        let bad = |fault| Reason::BadCertificate { id: hash.id(), fault };
        let chain = if origin >= Origin::Listed && (key.is_some() || !needs_issuer) {
            Ok(1)
        } else {
            self.anchored_issuer(&certificate, &hash).and_then(|(issuer, issuer_key, len)| {
                let issued = issued.get_or_insert_with(|| {
                    signature::check_issued_by(&certificate, issuer_key, None)
                });
                issued.and_then(|()| self.check_within(&certificate, issuer, None)).map_err(bad)?;
                Ok(len + 1)
            })
        };
        let without_key = match certificate.key() {
            KeyIndicator::Key(curve, _) if !curve.is_built() => Reason::CurveNotBuilt { curve },
            _ => bad(CertificateFault::InvalidKey),
        };
        let chain = chain.and_then(|len| {
            key.ok_or(without_key)?;
            soundness::check(&certificate).map(|()| len).map_err(bad)
        });
        if key != self.pool[slot].key {
            self.pool[slot].serial = self.next_serial();
        }
        let settled = &mut self.pool[slot];
        settled.key = key;
        settled.issued = issued;
        settled.chain = Some(chain);
        if chain.is_ok() && origin != Origin::ListSigner {
            self.keep(slot);
        }
    }
}

#[inline(never)]
fn key_of(certificate: &Certificate, issuer: Option<IssuerKey>) -> Option<PublicKey> {
    signature::key_of(certificate, issuer).ok()??.resolve_vartime()
}
