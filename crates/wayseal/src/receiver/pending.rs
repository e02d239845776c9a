//! A message on its way through a round.

use wayseal_ec::{BatchEffort, Outcome};

use super::Message;
use crate::wire::{Certificate, Content, SignedData, Signer, Spdu};
use crate::{CertificateFault, Digest, HashedId8, Reason};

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
pub(super) enum Source {
    Carried,
    Sender(usize),
    Authority(usize),
}

/// Which signatures to verify for a message, and with which tables.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) source: Source,
    pub(super) issuer: Option<usize>,
    /// Whether to verify the issuer's signature on the certificate too.
    pub(super) check_issuer: bool,
    pub(super) table: Option<usize>,
    pub(super) issuer_table: Option<usize>,
}

/// What the engine found. It depends on nothing but the message and the two certificates named.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) certificate: Digest,
    /// The serial of the authority whose key was used, or 0.
    pub(super) issuer: u32,
    pub(super) digest: Digest,
    pub(super) signature: Finding,
    pub(super) issuer_signature_holds: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) enum Finding {
    Verifies,
    Fails(Reason),
    BadKey(CertificateFault),
    /// The certificate is implicit, and its issuer's key is not known.
    NoKey,
}

impl From<Outcome> for Finding {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Valid => Self::Verifies,
            Outcome::InvalidSignature => Self::Fails(Reason::BadSignature),
            Outcome::InvalidKey => Self::BadKey(CertificateFault::InvalidKey),
        }
    }
}

/// The round's messages double as a hash table of their signers, so that it needs no heap.
#[derive(Clone, Copy, Default)]
pub(super) struct IndexLinks {
    /// The first entry of the bucket that has this message's position.
    pub(super) bucket: Option<u16>,
    pub(super) next_in_bucket: Option<u16>,
    /// The round's first message from the same signer, if that has no table yet.
    pub(super) leader: Option<u16>,
    /// In a leader, how many messages it leads, itself included.
    pub(super) followers: u16,
}

impl<'m> Pending<'m> {
    pub(super) fn new(message: Message<'m>) -> Self {
        let (signed, index) = (Err(Reason::Unsigned), IndexLinks::default());
        Self {
            message,
            signed,
            signer: None,
            carried: None,
            plan: None,
            evidence: None,
            effort: BatchEffort::default(),
            index,
        }
    }

    pub(super) fn parse(&mut self) {
        self.signed = match Spdu::parse(self.message.bytes).map(|spdu| spdu.content) {
            Ok(Content::Signed(signed)) if !signed.signature.curve.is_built() => {
                Err(Reason::CurveNotBuilt { curve: signed.signature.curve })
            }
            Ok(Content::Signed(signed)) => Ok(signed),
            Ok(Content::Unsecured(_)) => Err(Reason::Unsigned),
            Ok(Content::Encrypted(_)) => Err(Reason::Encrypted),
            Ok(Content::CertificateRequest(_)) => Err(Reason::CertificateRequest),
            Err(error) => Err(error.into()),
        };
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
