//! What the receiver says about one message.

use crate::wire::{List, Location, Payload, SignedData, Ssp};
use crate::{HashedId8, Reason, Time, Verdict, Warnings};

/// A longer SSP for the message's PSID is unsupported.
const MAX_SSP_LEN: usize = 255;

/// Whether the message's own signature verifies, whatever became of its chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SignatureStatus {
    /// It verifies under the signer's key. That key may be anybody's.
    Valid,
    /// It does not.
    Invalid,
    /// There is no signature, or no key to check it with.
    Unchecked,
}

impl SignatureStatus {
    /// The name in output rows.
    pub fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Unchecked => "unchecked",
        }
    }
}

/// What a signed message says about itself. None of it is trustworthy unless it is [`Verified`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claims<'m> {
    /// The signer's certificate. `None` for the signer `self`.
    pub signer: Option<HashedId8>,
    /// The issuer that the signer's certificate names, if that certificate is known.
    pub issuer: Option<HashedId8>,
    /// The application.
    pub psid: u32,
    /// When the message was generated.
    pub time: Option<Time>,
    /// Where it was generated.
    pub location: Option<Location>,
    /// What was signed.
    pub payload: Payload<'m>,
    pub(crate) inline_requests: List<'m, [u8; 3]>,
    pub(crate) requested_certificate: Option<&'m [u8]>,
    pub(crate) learning_request: Option<[u8; 3]>,
    /// A copy, since the certificate may leave the receiver's store. The flag marks a bitmap.
    ssp: Option<(bool, heapless::Vec<u8, MAX_SSP_LEN, u8>)>,
}

impl<'m> Claims<'m> {
    pub(crate) fn new(signed: &SignedData<'m>, signer: Option<HashedId8>) -> Self {
        let header = &signed.header;
        let time = header.generation_time;
        let location = header.generation_location;
        Self {
            signer,
            issuer: None,
            psid: header.psid,
            time,
            location,
            payload: signed.payload,
            inline_requests: header.inline_requests,
            requested_certificate: header.requested_certificate,
            learning_request: header.p2pcd_learning_request,
            ssp: None,
        }
    }

    pub(crate) fn set_ssp(&mut self, ssp: Ssp) -> Result<(), Reason> {
        let too_long = Reason::TooLong { what: "SSP", len: ssp.bytes().len(), limit: MAX_SSP_LEN };
        let bytes = heapless::Vec::from_slice(ssp.bytes()).or(Err(too_long))?;
        self.ssp = Some((matches!(ssp, Ssp::Bitmap(_)), bytes));
        Ok(())
    }

    /// What the signed data says, if it is a known message.
    pub fn contents(&self) -> Option<wayseal_payload::Contents> {
        wayseal_payload::read(self.payload.data()?)
    }

    /// The SSP that the signer's certificate has for this PSID. Absent and empty differ.
    pub fn ssp(&self) -> Option<Ssp<'_>> {
        self.ssp.as_ref().map(
            |(is_bitmap, bytes)| if *is_bitmap { Ssp::Bitmap(bytes) } else { Ssp::Opaque(bytes) },
        )
    }
}

/// The result of verifying one message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report<'m> {
    pub(crate) outcome: Result<(), Reason>,
    pub(crate) signature: SignatureStatus,
    pub(crate) warnings: Warnings,
    pub(crate) is_revocation_checked: bool,
    /// Whether this message is the first to prove its sender.
    pub(crate) is_from_new_sender: bool,
    pub(crate) claims: Option<Claims<'m>>,
    #[cfg(feature = "alloc")]
    pub(crate) objections: crate::Objections,
}

impl<'m> Report<'m> {
    /// The proof that every check passed, or the reason for the first that did not.
    pub fn verified(&self) -> Result<Verified<'_, 'm>, Reason> {
        self.outcome?;
        self.claims.as_ref().map(Verified).ok_or(Reason::Unsigned)
    }

    /// The verdict alone.
    pub fn verdict(&self) -> Verdict {
        self.outcome.as_ref().map_or_else(Reason::verdict, |()| Verdict::Valid)
    }

    /// A real capture often has sound signatures and no issuer, so this stands beside the verdict.
    pub fn signature(&self) -> SignatureStatus {
        self.signature
    }

    /// What was odd, or could not be checked.
    pub fn warnings(&self) -> Warnings {
        self.warnings
    }

    /// Every check that the message fails and that needs no trust, whichever decided the verdict.
    #[cfg(feature = "alloc")]
    pub fn objections(&self) -> crate::Objections {
        self.objections
    }

    /// Whether a revocation list covers any certificate of the chain. If none does, `valid` says
    /// nothing about revocation.
    pub fn is_revocation_checked(&self) -> bool {
        self.is_revocation_checked
    }

    /// What the message says, for diagnosis. `None` unless it is well-formed signed data.
    pub fn claims(&self) -> Option<&Claims<'m>> {
        self.claims.as_ref()
    }
}

/// A message that passed every check. Only [`Report::verified`] makes one.
#[derive(Clone, Copy, Debug)]
pub struct Verified<'r, 'm>(&'r Claims<'m>);

impl<'r, 'm> Verified<'r, 'm> {
    /// What the sender signed. Only [`Payload::Data`] is the application's data: an inner SPDU
    /// has not been verified, and a hash stands for data that has not been seen.
    pub fn payload(self) -> Payload<'m> {
        self.0.payload
    }

    /// The application, which the sender's certificate permits.
    pub fn psid(self) -> u32 {
        self.0.psid
    }

    /// The sender's permissions within that application. A CAM or a DENM has been judged by them,
    /// and any other payload is the application's to judge.
    pub fn ssp(self) -> Option<Ssp<'r>> {
        self.0.ssp()
    }

    /// The other signed fields.
    pub fn claims(self) -> &'r Claims<'m> {
        self.0
    }
}
