//! A message on its way through a round.

use wayseal_ec::{BatchEffort, Key};

use super::message::Message;
use super::senders::{SenderHandle, Senders};
use super::tables::TableHandle;
use crate::trust::signature::{self, SignatureOutcome};
use crate::trust::{Authorities, AuthorityHandle, Serial};
use crate::wire::{Certificate, SignedData, Signer};
use crate::{Digest, HashedId8, Reason, signed};

pub(super) struct Pending<'m> {
    pub(super) message: Message<'m>,
    pub(super) signed: Result<SignedData<'m>, Reason>,
    pub(super) signer: Option<HashedId8>,
    /// The signer's certificate, if it is attached or was found outside the receiver's stores.
    pub(super) carried: Option<(Certificate<'m>, Digest)>,
    pub(super) plan: Option<Plan>,
    pub(super) evidence: Option<Evidence>,
    /// In the first message of a chunk, how the chunk's batch went.
    pub(super) effort: BatchEffort,
    pub(super) index: IndexLinks,
}

/// Where the signer's certificate is expected to be.
#[derive(Clone, Copy)]
pub(super) enum Whereabouts {
    Carried,
    Sender(SenderHandle),
    Authority(AuthorityHandle),
}

impl Whereabouts {
    /// The certificate's hash alone.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(super) fn hash<'a>(
        self,
        pending: &'a Pending,
        senders: &'a Senders,
        authorities: &'a Authorities,
    ) -> Option<&'a Digest> {
        match self {
            Self::Carried => pending.carried.as_ref().map(|(_, hash)| hash),
            Self::Sender(slot) => Some(&senders.get(slot).hash),
            Self::Authority(slot) => Some(&authorities.get(slot).hash),
        }
    }

    #[inline]
    pub(super) fn certificate<'a>(
        self,
        pending: &'a Pending,
        senders: &'a Senders,
        authorities: &'a Authorities,
    ) -> Option<(Certificate<'a>, &'a Digest)> {
        match self {
            Self::Carried => {
                pending.carried.as_ref().map(|(certificate, hash)| (*certificate, hash))
            }
            Self::Sender(slot) => Some((senders.certificate(slot), &senders.get(slot).hash)),
            Self::Authority(slot) => {
                Some((authorities.certificate(slot), &authorities.get(slot).hash))
            }
        }
    }
}

/// Which signatures to verify for a message, and with which tables.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) signer: Whereabouts,
    pub(super) issuer: Option<AuthorityHandle>,
    /// Whether to verify the issuer's signature on the certificate too.
    pub(super) check_issuer: bool,
    pub(super) table: Option<TableHandle>,
    pub(super) issuer_table: Option<TableHandle>,
    /// Whether it enters the round's sum. It then gets a table only if the sum leaves it over.
    #[cfg(feature = "alloc")]
    pub(super) is_summed: bool,
}

/// What the engine found. It depends on nothing but the message and the two certificates named.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) certificate: Digest,
    /// The authority's key that was used.
    pub(super) issuer: Option<Serial>,
    pub(super) digest: Digest,
    pub(super) signature: SignatureOutcome,
    pub(super) issuer_signature_holds: Option<bool>,
}

/// The round's messages double as a hash table of their signers, so that it needs no heap.
#[derive(Clone, Copy, Default)]
pub(super) struct IndexLinks {
    /// The first entry of the bucket that has this message's position.
    pub(super) bucket: Option<u16>,
    pub(super) next_in_bucket: Option<u16>,
    /// The round's first message from the same signer, if that has no table yet.
    pub(super) leader: Option<u16>,
    /// In a leader, how many messages it leads that still lack evidence, itself included.
    pub(super) followers: u16,
}

impl<'m> Pending<'m> {
    #[cfg_attr(feature = "alloc", inline)]
    pub(super) fn new(message: Message<'m>) -> Self {
        Self {
            message,
            signed: Err(Reason::Unsigned),
            signer: None,
            carried: None,
            plan: None,
            evidence: None,
            effort: BatchEffort::default(),
            index: IndexLinks::default(),
        }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn has_all_evidence(&self) -> bool {
        self.plan.is_none_or(|plan| self.evidence.is_some() && !plan.check_issuer)
    }

    /// The key of the certificate that the plan expects, without a table.
    pub(super) fn planned_key<'a>(
        &'a self,
        senders: &'a Senders,
        authorities: &'a Authorities,
    ) -> Option<Key<'a>> {
        let plan = self.plan?;
        let (certificate, _) = plan.signer.certificate(self, senders, authorities)?;
        let issuer = plan.issuer.and_then(|slot| authorities.issuer_key(slot));
        signature::key_of(&certificate, issuer).ok()?
    }

    pub(super) fn parse(&mut self) {
        self.signed = signed::parse(self.message.bytes);
        match self.signed.as_ref().map(|signed| signed.signer) {
            Ok(Signer::Digest(id)) => self.signer = Some(id),
            Ok(Signer::Certificates(chain)) => {
                self.carried =
                    chain.iter().next().map(|certificate| (certificate, certificate.hash()));
                self.signer = self.carried.map(|(_, hash)| hash.id());
            }
            Ok(Signer::SelfSigned) | Err(_) => {}
        }
    }
}
