//! The certificates above a signer, as lists see them.
//!
//! A chain ends at the first anchor. A lineage goes on past it, since trusting an intermediate must
//! not put it beyond the reach of its root's lists.

use crate::HashedId8;
use crate::wire::{Certificate, MAX_CHAIN_LEN};

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) id: HashedId8,
    /// The id that it has with the `s` of its signature negated.
    pub(crate) twin: Option<HashedId8>,
    pub(crate) certificate: Certificate<'a>,
}

impl Member<'_> {
    pub(super) fn is_named(&self, id: HashedId8) -> bool {
        self.id == id || self.twin == Some(id)
    }
}

pub(crate) struct Lineage<'a> {
    /// The signer, then each known issuer.
    pub(crate) members: heapless::Vec<Member<'a>, MAX_CHAIN_LEN>,
}

impl<'a> Lineage<'a> {
    /// The issuer of the last member, unless that is a root.
    pub(crate) fn missing_issuer(&self) -> Option<HashedId8> {
        self.members.last()?.certificate.issuer().id()
    }

    /// The members from the signer up to `authority`, if that is known to be above the signer.
    pub(crate) fn up_to(&self, authority: HashedId8) -> Option<&[Member<'a>]> {
        match self.members.iter().position(|member| member.is_named(authority)) {
            Some(top) => Some(&self.members[..=top]),
            None => (self.missing_issuer() == Some(authority)).then_some(&self.members),
        }
    }
}
