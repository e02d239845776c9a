//! Taking in revocation lists and trust lists: who signed them, and whether they may.

use super::pending::Pending;
use super::{Message, Receiver};
use crate::revocation::Scope;
use crate::wire::{
    Certificate, Crl, CrlKind, CrlSsp, DecodeError, SignedData, Spdu, Ssp, TrustCommand, TrustList,
};
use crate::{HashedId8, Reason, TrustError, psid};

/// Why a revocation list or a trust list was not taken in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ListError {
    #[error("the list does not verify: {0}")]
    Unverified(Reason),
    #[error("it is signed data for PSID {psid}, not such a list")]
    WrongPsid { psid: u32 },
    #[error("the list cannot be read: {0} of its payload")]
    Decode(DecodeError),
    #[error("its signer {signer} may not issue this list")]
    NotAuthorised { signer: HashedId8 },
    #[error("its signer {signer} is not itself a trust anchor")]
    SignerNotAnchor { signer: HashedId8 },
    #[error("a newer list is already loaded")]
    Older,
    #[error("it changes a list that is not the one loaded")]
    MissingBase,
    #[error("its payload is not in the SPDU")]
    NoData,
    #[error("there is no room for it")]
    NoRoom,
    #[error("a certificate in it was refused: {0}")]
    Entry(TrustError),
}

/// The bits in the second byte of a trust list signer's SSP (ETSI TS 102 941, annex B).
const MAY_LIST_MANAGERS: u8 = 0x80;
const MAY_LIST_ROOTS: u8 = 0x40;
const MAY_LIST_ENROLMENT: u8 = 0x20;
const MAY_LIST_AUTHORISATION: u8 = 0x10;

/// The SPDUs of a CRL file, and whether the file is a composite one.
fn crls_in(file: &[u8]) -> (impl Iterator<Item = Result<&[u8], DecodeError>>, bool) {
    let (mut rest, count) =
        Crl::split_composite(file).map_or((file, None), |(count, rest)| (rest, Some(count)));
    let mut is_first = true;
    let spdus = core::iter::from_fn(move || {
        let has_more = core::mem::take(&mut is_first) || !rest.is_empty();
        let spdu = has_more.then(|| Spdu::parse(rest).map(|spdu| spdu.bytes))?;
        rest = spdu.map_or(&[], |bytes| &rest[bytes.len()..]);
        Some(spdu)
    });
    (spdus.take(count.unwrap_or(usize::MAX)), count.is_some())
}

fn ssp_of<'c>(certificate: &Certificate<'c>, psid: u32) -> Option<Option<Ssp<'c>>> {
    certificate.permission_for(psid).map(|it| it.ssp)
}

impl Receiver<'_> {
    /// Takes in the revocation lists of a file: IEEE 1609.2 or ETSI TS 102 941 ones, back to back
    /// or as an SCMS's composite file. Their signers' chains must be known already.
    ///
    /// Every list counts, in any order. A receiver that is short of room drops the oldest lists,
    /// and accepts nothing that they may have revoked. If no full list stands in for one that was
    /// dropped, the result is [`ListError::NoRoom`]. A list that is refused holds up no other, and
    /// the first such error is returned.
    pub fn add_crl(&mut self, file: &[u8]) -> Result<(), ListError> {
        let (spdus, is_composite) = crls_in(file);
        let mut result = Ok(());
        for spdu in spdus {
            let spdu = spdu.map_err(|error| ListError::Unverified(error.into()));
            result = result.and(spdu.and_then(|spdu| self.add_one_crl(spdu, is_composite)));
        }
        result?;
        if self.revocations.lacks_current_list() { Err(ListError::NoRoom) } else { Ok(()) }
    }

    fn add_one_crl(&mut self, spdu: &[u8], is_composite: bool) -> Result<(), ListError> {
        // One vendor's composite files label their lists as security management.
        let psids = [psid::CRL, psid::ETSI_CRL, psid::SECURITY_MANAGEMENT];
        let (signed, slot) = self.verify_list(spdu, &psids[..2 + usize::from(is_composite)])?;
        let payload = signed.payload.data().ok_or(ListError::NoData)?;
        let crl = Crl::parse(signed.header.psid, payload).map_err(ListError::Decode)?;
        let senders = &self.certificates.senders;
        let (certificate, signer) = (senders.certificate(slot), senders.get(slot).hash.id());
        let validity = certificate.validity();
        if !validity.contains(crl.issued) {
            return Err(ListError::Unverified(Reason::OutsideValidity {
                time: crl.issued,
                validity,
            }));
        }
        let authorities = &self.certificates.authorities;
        let scope = scope_of(&crl, &certificate, signer)
            .filter(|it| {
                it.authority == signer
                    || authorities.is_from_its_issuer(&certificate, &senders.get(slot).hash)
            })
            .ok_or(ListError::NotAuthorised { signer })?;
        self.revocations.add(scope, &crl);
        self.certificates.authorities.start_epoch();
        Ok(())
    }

    /// Takes in an ETSI certificate trust list.
    ///
    /// A trust list manager's must be signed by a certificate from [`Self::add_anchor`]. Its roots
    /// are then anchors for messages up to the list's `nextUpdate`, or until a newer list drops
    /// them. A root's list brings its authorities as [`Self::add_certificate`] would, and those
    /// that it deletes or no longer holds are withdrawn, wherever else they come from.
    ///
    /// A delta that comes before the list that it changes gives [`ListError::MissingBase`]. What it
    /// withdraws stays withdrawn, and it must be added again for what it grants.
    pub fn add_trust_list(&mut self, spdu: &[u8]) -> Result<(), ListError> {
        let (signed, slot) = self.verify_list(spdu, &[psid::TRUST_LIST])?;
        let payload = signed.payload.data().ok_or(ListError::NoData)?;
        let list = TrustList::parse(payload).map_err(ListError::Decode)?;
        let senders = &self.certificates.senders;
        let (certificate, hash) = (senders.certificate(slot), senders.get(slot).hash);
        let (signer, validity) = (hash.id(), certificate.validity());
        if let Some(time) = signed.header.generation_time.filter(|&time| !validity.contains(time)) {
            return Err(ListError::Unverified(Reason::OutsideValidity { time, validity }));
        }
        if !may_sign(&list, &certificate) {
            return Err(ListError::NotAuthorised { signer });
        }
        self.certificates.authorities.apply_trust_list(&list, &hash, signed.header.generation_time)
    }

    /// Checks a list's signature and its signer's chain. Returns the signer's slot.
    fn verify_list<'m>(
        &mut self,
        spdu: &'m [u8],
        psids: &[u32],
    ) -> Result<(SignedData<'m>, usize), ListError> {
        let mut pending = Pending::new(Message::new(spdu, None));
        pending.parse();
        let signed = pending.signed.map_err(ListError::Unverified)?;
        if !psids.contains(&signed.header.psid) {
            return Err(ListError::WrongPsid { psid: signed.header.psid });
        }
        self.authenticate_alone(&pending, &signed)
            .map(|slot| (signed, slot))
            .map_err(ListError::Unverified)
    }
}

/// Whether the SSP of `certificate` has the bit for each entry of `list`. Addresses are not used,
/// so their bit is not asked for.
fn may_sign(list: &TrustList, certificate: &Certificate) -> bool {
    let ssp = ssp_of(certificate, psid::TRUST_LIST).flatten();
    let bits = ssp.and_then(|ssp| ssp.bytes().get(1).copied()).unwrap_or(0);
    let any_of = if list.is_from_manager {
        MAY_LIST_ROOTS
    } else {
        MAY_LIST_ENROLMENT | MAY_LIST_AUTHORISATION
    };
    let needed = |command| match command {
        TrustCommand::AddManager(_) => MAY_LIST_MANAGERS,
        TrustCommand::AddEnrolmentAuthority(_) => MAY_LIST_ENROLMENT,
        TrustCommand::AddAuthorisationAuthority(_) => MAY_LIST_AUTHORISATION,
        _ => any_of,
    };
    bits & any_of != 0 && list.commands.iter().all(|command| bits & needed(command) != 0)
}

/// What `crl` covers, if `certificate` may sign it.
fn scope_of(crl: &Crl, certificate: &Certificate, signer: HashedId8) -> Option<Scope> {
    let (CrlKind::Hash { craca, series, .. } | CrlKind::Linkage { craca, series, .. }) = crl.kind
    else {
        return ssp_of(certificate, psid::ETSI_CRL)
            .map(|_| Scope { authority: signer, series: None });
    };
    let issuer = certificate.issuer().id();
    let authority = match ssp_of(certificate, psid::CRL)? {
        Some(ssp) => {
            let ssp = CrlSsp::parse(ssp.bytes())
                .filter(|ssp| ssp.series.iter().any(|allowed| allowed == series))?;
            if ssp.issuer_is_craca { issuer? } else { signer }
        }
        None if craca == signer => signer,
        None => issuer?,
    };
    // Some generators name themselves where they should name the authority that they speak for.
    [authority, signer]
        .contains(&craca)
        .then_some(Scope { authority, series: Some((series, craca)) })
}
