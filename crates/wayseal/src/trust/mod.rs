//! Whom to trust: anchors, intermediates, trust lists and revocation lists. It knows no traffic.

mod authorities;
mod error;
mod grants;
mod intake;
mod judgement;
mod lineage;
mod region;
mod revocation;
pub mod signature;
mod soundness;
#[cfg(feature = "std")]
mod verified_crl;

pub use authorities::AuthoritySlot;
use authorities::Origin;
pub(crate) use authorities::{Authorities, Authority, AuthorityHandle, Epoch, Serial, SignerChain};
pub use error::{ListError, TrustError};
pub(crate) use judgement::{Claimant, Judgement};
#[cfg(feature = "alloc")]
pub(crate) use region::is_valid as is_valid_region;
pub(crate) use revocation::Coverage;
pub use revocation::CrlStore;
use revocation::Revocations;
#[cfg(feature = "std")]
pub use verified_crl::VerifiedCrl;

use crate::pool::{BucketHash, Store};
use crate::wire::Certificate;
use crate::{HashedId8, Reason, Time};

/// Trust anchors, the authorities below them, and what their lists revoke.
///
/// Every [`Receiver`](crate::Receiver) holds one. Build it apart to give several receivers the
/// same, or to [replace](crate::Receiver::replace_trust) that of a receiver at work.
///
/// Clones of a value from `Trust::new` share the revocation lists and their index, which are nearly
/// all of its memory. What is added to a clone, or learned by it from traffic, reaches no other.
///
/// ```no_run
/// use wayseal::{Capacity, Receiver, Trust};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let capacity = Capacity::default();
/// let mut trust = Trust::new(capacity)?;
/// trust.add_anchor(&std::fs::read("root.oer")?)?;
/// let mut north = Receiver::with_trust(trust.clone(), capacity)?;
/// let mut south = Receiver::with_trust(trust.clone(), capacity)?;
///
/// trust.add_crl(&std::fs::read("crl.oer")?)?;
/// north.replace_trust(trust.clone());
/// south.replace_trust(trust);
/// # Ok(())
/// # }
/// ```
#[cfg_attr(feature = "alloc", derive(Clone))]
pub struct Trust<'s> {
    pub(crate) authorities: Authorities<'s>,
    revocations: Revocations<'s>,
}

/// The limits of a [`Trust`] on the heap. A [`Capacity`](crate::Capacity) converts into one.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrustCapacity {
    pub(crate) authorities: usize,
    pub(crate) crl_bytes: usize,
    pub(crate) crl_index_bytes: usize,
}

#[cfg(feature = "alloc")]
impl TrustCapacity {
    pub(crate) fn stores(self) -> (Store<'static, Authority, u8>, CrlStore<'static>) {
        let longest = crate::wire::MAX_CERTIFICATE_LEN;
        let authorities = Store::owned(self.authorities, AuthoritySlot::EMPTY, longest, 0);
        (authorities, CrlStore::owned(self.crl_bytes, self.crl_index_bytes))
    }
}

#[cfg(feature = "std")]
impl Trust<'static> {
    /// Trust in nobody, on the heap. It fails only if the system has no random numbers.
    pub fn new(capacity: impl Into<TrustCapacity>) -> std::io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        let (authorities, crls) = capacity.into().stores();
        let authorities = Authorities::new(authorities, BucketHash::from_seed(&seed));
        Ok(Self { authorities, revocations: Revocations::shared(crls) })
    }
}

impl<'s> Trust<'s> {
    /// Trust in nobody, in the caller's memory. `seed` must be random and secret: it keeps senders
    /// from choosing certificates that collide in the store.
    pub fn with_storage(
        authorities: Store<'s, Authority, u8>,
        crls: CrlStore<'s>,
        seed: &[u8; 32],
    ) -> Self {
        let authorities = Authorities::new(authorities, BucketHash::from_seed(seed));
        Self { authorities, revocations: Revocations::new(crls) }
    }

    /// Trusts a certificate, self-signed or not, and the chains below it.
    pub fn add_anchor(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.authorities.add(&Certificate::parse(certificate)?, Origin::Anchor)
    }

    /// Makes a certificate known, in any order. It is trusted only if it chains to an anchor.
    pub fn add_certificate(&mut self, certificate: &[u8]) -> Result<HashedId8, TrustError> {
        self.authorities.add(&Certificate::parse(certificate)?, Origin::Given)
    }

    /// Takes in an authority's certificate from a stranger, as if a message had carried it. Unless
    /// its chain is sound, it gives way to others.
    pub fn learn(&mut self, certificate: &Certificate) {
        self.authorities.learn(certificate);
        self.authorities.settle();
    }

    /// Whether a certificate that was added has a sound chain to an anchor. It reads no
    /// revocation list: [`Self::check_revocation`] does.
    pub fn check_chain(&mut self, id: HashedId8) -> Result<(), Reason> {
        let authorities = &mut self.authorities;
        authorities.settle();
        let slot = authorities.find(id).ok_or(Reason::UnknownSigner { id })?;
        authorities.check_not_withdrawn(&authorities.lineage(id, authorities.certificate(slot)))?;
        authorities.chain_len(slot).map(drop)
    }

    /// Fails if a list revokes a certificate that was added, or one above it.
    pub fn check_revocation(&mut self, id: HashedId8) -> Result<(), Reason> {
        let authorities = &mut self.authorities;
        authorities.settle();
        let slot = authorities.find(id).ok_or(Reason::UnknownSigner { id })?;
        self.revocations.check(&authorities.lineage(id, authorities.certificate(slot))).map(drop)
    }

    /// Does the work that the first messages at the time `now` would otherwise wait for: it checks
    /// the authorities' chains, and indexes the revocation lists. No verdict depends on it.
    pub fn prepare(&mut self, now: Time) {
        self.authorities.settle();
        self.revocations.prepare(now);
    }
}
