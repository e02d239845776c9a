//! Taking in revocation lists and trust lists: who signed them, and whether they may.

use super::Trust;
use super::authorities::Origin;
use super::error::ListError;
use super::judgement::Claimant;
use super::revocation::Scope;
use super::signature::{self, SignatureOutcome};
use crate::wire::{
    Certificate, Crl, CrlKind, CrlSsp, DecodeError, SignedData, Signer, Spdu, Ssp, TrustCommand,
    TrustList,
};
use crate::{Digest, HashedId8, Reason, psid, signed};

/// The bits in the second byte of a trust list signer's SSP (ETSI TS 102 941, annex B).
const MAY_LIST_MANAGERS: u8 = 0x80;
const MAY_LIST_ROOTS: u8 = 0x40;
const MAY_LIST_ENROLMENT: u8 = 0x20;
const MAY_LIST_AUTHORISATION: u8 = 0x10;

/// The SPDUs of a CRL file, and whether the file is a composite one.
pub(super) fn crls_in(file: &[u8]) -> (impl Iterator<Item = Result<&[u8], DecodeError>>, bool) {
    let composite = Crl::split_composite(file);
    let (mut promised, mut rest) = composite.unwrap_or((1, file));
    let spdus = core::iter::from_fn(move || {
        // Nobody signs the count, and files get joined, so lists past it count too.
        while promised == 0 && composite.is_some() && !Crl::may_open(rest) {
            rest = rest.get(1..)?;
        }
        let spdu =
            (promised > 0 || !rest.is_empty()).then(|| Spdu::parse(rest).map(|it| it.bytes))?;
        promised = spdu.map_or(0, |_| promised.saturating_sub(1));
        rest = spdu.map_or(&[], |bytes| &rest[bytes.len()..]);
        Some(spdu)
    });
    (spdus, composite.is_some())
}

fn ssp_of<'c>(certificate: &Certificate<'c>, psid: u32) -> Option<Option<Ssp<'c>>> {
    certificate.permission_for(psid).map(|it| it.ssp)
}

impl Trust<'_> {
    /// Takes in the revocation lists of a file: IEEE 1609.2 or ETSI TS 102 941 ones, back to back
    /// or as an SCMS's composite file. Their signers' chains must be known already.
    ///
    /// Every list counts, in any order. Where room is short, the oldest lists are dropped,
    /// and nothing is accepted that they may have revoked. If no full list stands in for one that was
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

    #[inline(never)] // A smaller frame for its caller saves a controller flash.
    fn add_one_crl(&mut self, spdu: &[u8], is_composite: bool) -> Result<(), ListError> {
        self.verify_crl(spdu, is_composite, Self::hold_crl)
    }

    #[inline(always)]
    pub(super) fn hold_crl(&mut self, scope: Scope, crl: &Crl) {
        if self.revocations.add(scope, crl) {
            self.authorities.start_epoch();
        }
    }

    /// Hands the list to `take` if it verifies.
    #[inline(always)]
    pub(super) fn verify_crl(
        &mut self,
        spdu: &[u8],
        is_composite: bool,
        take: impl FnOnce(&mut Self, Scope, &Crl),
    ) -> Result<(), ListError> {
        // One vendor's composite files label their lists as security management.
        let psids = [psid::CRL, psid::ETSI_CRL, psid::SECURITY_MANAGEMENT];
        let (signed, hash) = self.verify_list(spdu, &psids[..2 + usize::from(is_composite)])?;
        let payload = signed.payload.data().ok_or(ListError::NoData)?;
        let crl = Crl::parse(signed.header.psid, payload).map_err(ListError::Decode)?;
        let certificate = self.signer_of(&signed).map_err(ListError::Unverified)?;
        let signer = hash.id();
        let validity = certificate.validity();
        if !validity.contains(crl.issued) {
            return Err(ListError::Unverified(Reason::OutsideValidity {
                time: crl.issued,
                validity,
            }));
        }
        let scope = scope_of(&crl, &certificate, signer)
            .filter(|it| {
                it.authority == signer || self.authorities.is_from_its_issuer(&certificate, &hash)
            })
            .ok_or(ListError::NotAuthorised { signer })?;
        take(self, scope, &crl);
        // A later list may name this signer by its digest.
        if let Some(carried) = carried_by(&signed) {
            let _ = self.authorities.add(&carried, Origin::ListSigner);
        }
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
        let (signed, hash) = self.verify_list(spdu, &[psid::TRUST_LIST])?;
        let payload = signed.payload.data().ok_or(ListError::NoData)?;
        let list = TrustList::parse(payload).map_err(ListError::Decode)?;
        let certificate = self.signer_of(&signed).map_err(ListError::Unverified)?;
        let validity = certificate.validity();
        if let Some(time) = signed.header.generation_time.filter(|&time| !validity.contains(time)) {
            return Err(ListError::Unverified(Reason::OutsideValidity { time, validity }));
        }
        if !may_sign(&list, &certificate) {
            return Err(ListError::NotAuthorised { signer: hash.id() });
        }
        self.authorities.apply_trust_list(&list, &hash, signed.header.generation_time)
    }

    /// Checks a list's signature and its signer's chain. Returns the hash of the signer.
    fn verify_list<'m>(
        &mut self,
        spdu: &'m [u8],
        psids: &[u32],
    ) -> Result<(SignedData<'m>, Digest), ListError> {
        let signed = signed::parse(spdu).map_err(ListError::Unverified)?;
        if !psids.contains(&signed.header.psid) {
            return Err(ListError::WrongPsid { psid: signed.header.psid });
        }
        let hash = self.authenticate(&signed).map_err(ListError::Unverified)?;
        Ok((signed, hash))
    }

    /// Other lists are not asked about the signer. If they were, their order would matter, and a
    /// list that revokes a signer would undo all that this signer has revoked.
    #[inline(never)] // A smaller frame for its caller saves a controller flash.
    fn authenticate(&mut self, signed: &SignedData) -> Result<Digest, Reason> {
        signed::check_header(signed)?;
        self.authorities.learn_from(signed);
        let certificate = self.signer_of(signed)?;
        let hash = certificate.hash();
        let issuer = self.authorities.issuer_of(&certificate);
        let key =
            signature::key_of(&certificate, issuer.and_then(|it| self.authorities.issuer_key(it)));
        let signature = match signature::signer_check(signed, &signed.digest_under(&hash), key) {
            Ok(check) => signature::verify_alone(check).map_or(SignatureOutcome::NoKey, Into::into),
            Err(outcome) => outcome,
        };
        if let SignatureOutcome::Fails(reason) = signature {
            return Err(reason);
        }
        self.chain_of(&Claimant {
            certificate,
            hash: &hash,
            signature,
            issuer_signature_holds: None,
        })?;
        Ok(hash)
    }

    fn signer_of<'a>(&'a self, signed: &SignedData<'a>) -> Result<Certificate<'a>, Reason> {
        let Signer::Digest(id) = signed.signer else {
            return carried_by(signed).ok_or(Reason::SelfSigned);
        };
        let slot = self.authorities.find_list_signer(id).ok_or(Reason::UnknownSigner { id })?;
        Ok(self.authorities.certificate(slot))
    }
}

fn carried_by<'m>(signed: &SignedData<'m>) -> Option<Certificate<'m>> {
    if let Signer::Certificates(chain) = signed.signer { chain.iter().next() } else { None }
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
