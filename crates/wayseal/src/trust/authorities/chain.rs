//! The rules between a certificate and the authorities above it.
//!
//! A comment that starts with the name of a type gives the rule that the IEEE 1609.2 ASN.1 modules
//! state for that type.

use super::{Authorities, AuthorityHandle, Origin};
use crate::trust::grants::Grants;
use crate::trust::lineage::{Lineage, Member};
use crate::trust::signature::{self, IssuerKey};
use crate::trust::{region, soundness};
use crate::wire::{Certificate, MAX_CHAIN_LEN, Position, Region};
use crate::{CertificateFault, Digest, HashedId8, Reason, Time};

impl Authorities<'_> {
    /// `first` and the authorities above it, up to the anchor.
    fn ancestors(&self, first: Option<AuthorityHandle>) -> impl Iterator<Item = AuthorityHandle> {
        let above = |&slot: &AuthorityHandle| {
            (self.get(slot).origin < Origin::Listed)
                .then(|| self.issuer_of(&self.certificate(slot)))?
        };
        core::iter::successors(first, above).take(MAX_CHAIN_LEN)
    }

    pub(crate) fn lineage<'a>(&'a self, id: HashedId8, signer: Certificate<'a>) -> Lineage<'a> {
        let mut members = heapless::Vec::new();
        let twin = signer.twin_hash().map(|hash| hash.id());
        let mut member = Member { id, twin, certificate: signer };
        while members.push(member).is_ok()
            // One that is merely seen may be evicted at any time, and a verdict must not hang on that.
            && let Some(slot) = self.issuer_of(&member.certificate).filter(|&it| self.is_kept(it))
        {
            let authority = self.get(slot);
            let certificate = self.certificate(slot);
            member = Member { id: authority.hash.id(), twin: authority.twin, certificate };
        }
        Lineage { members }
    }

    /// The slot, key and chain length of the issuer, if its chain is sound and has room below.
    pub(super) fn anchored_issuer(
        &self,
        certificate: &Certificate,
        hash: &Digest,
    ) -> Result<(AuthorityHandle, IssuerKey<'_>, u8), Reason> {
        let id = certificate.issuer().id().ok_or(Reason::UntrustedRoot { id: hash.id() })?;
        let slot = self.find(id).ok_or(Reason::UnknownIssuer { id })?;
        let len = self.chain_len(slot)?;
        if usize::from(len) >= MAX_CHAIN_LEN {
            return Err(Reason::ChainTooLong);
        }
        let key = self
            .issuer_key(slot)
            .ok_or(Reason::BadCertificate { id, fault: CertificateFault::InvalidKey })?;
        Ok((slot, key, len))
    }

    fn grants(&self, slot: AuthorityHandle) -> Grants<'_> {
        Grants { authority: self.get(slot).hash.id(), certificate: self.certificate(slot) }
    }

    /// Checks that `child` claims no more than its issuer has. `depth` is 1 if the chain ends in it.
    pub(super) fn check_within(
        &self,
        child: &Certificate,
        issuer: AuthorityHandle,
        depth: Option<u8>,
    ) -> Result<(), CertificateFault> {
        let grants = self.grants(issuer);
        // ToBeSignedCertificate: only `certIssuePermissions` let a holder sign certificates.
        if grants.certificate.issue_permissions().is_empty() {
            return Err(CertificateFault::IssuerMayNotIssue);
        }
        // PsidGroupPermissions: in `certIssuePermissions`, `minChainLength` may not be 0. A real
        // registration authority has that, so it counts only against what such a certificate issues.
        if grants.certificate.issue_permissions().iter().any(|group| group.min_chain_length < 1) {
            return Err(CertificateFault::NoChainLength);
        }
        // The modules are silent on validity. This is the rule of Vanetza's certificate validator.
        let own = child.validity();
        let outer = grants.certificate.validity();
        if own.start < outer.start || own.end > outer.end {
            return Err(CertificateFault::ExceedsValidity { own, issuer: outer });
        }
        // GeographicRegion: no part of a region lies outside the issuer's. ToBeSignedCertificate: a
        // certificate without a region has that of its issuer.
        if let Some(own) = child.region() {
            // Names and coordinates cannot be compared, so the nearest comparable region decides.
            let mut regions =
                self.ancestors(Some(issuer)).filter_map(|slot| self.certificate(slot).region());
            if regions.find_map(|outer| region::contains_region(&outer, &own)) == Some(false) {
                return Err(CertificateFault::ExceedsRegion);
            }
        }
        // SubjectAssurance: the level is in the top bits and the confidence in the lowest two.
        // That a child may not claim more is again Vanetza's rule.
        let rank = |assurance: u8| assurance & 0xe3;
        let mut above = self.ancestors(Some(issuer));
        if let Some(own) = child.assurance_level()
            && let Some(issuer) = above.find_map(|slot| self.certificate(slot).assurance_level())
            && rank(own) > rank(issuer)
        {
            return Err(CertificateFault::ExceedsAssurance { own, issuer });
        }
        grants.check_app_permissions(child, depth)?;
        grants.check_delegation(child)
    }

    /// Judges the chain of a certificate that signs messages. `signature_holds` is the outcome of
    /// its issuer's signature, if that is already known.
    pub(crate) fn check_signer(
        &self,
        certificate: &Certificate,
        hash: &Digest,
        signature_holds: Option<bool>,
    ) -> Result<SignerChain, Reason> {
        let bad = |fault| Reason::BadCertificate { id: hash.id(), fault };
        let mut chain = SignerChain {
            issuer: None,
            has_region: certificate.has_region(),
            writes_default: certificate.writes_default(),
        };
        let has_key = !certificate.is_implicit()
            || self.issuer_of(certificate).and_then(|slot| self.issuer_key(slot)).is_some();
        if self.is_anchor(hash) && has_key {
            if certificate.is_implicit() {
                signature::check_form(certificate).map_err(bad)?;
            }
            return soundness::check(certificate).map(|()| chain).map_err(bad);
        }
        let (issuer, key, _) = self.anchored_issuer(certificate, hash)?;
        signature::check_issued_by(certificate, key, signature_holds).map_err(bad)?;
        soundness::check(certificate).map_err(bad)?;
        self.check_within(certificate, issuer, Some(1)).map_err(bad)?;
        // PsidGroupPermissions: each authority bounds the length of the whole chain below it.
        for (depth, slot) in (1..).zip(self.ancestors(Some(issuer))) {
            let grants = self.grants(slot);
            if slot != issuer {
                grants.check_app_permissions(certificate, Some(depth)).map_err(bad)?;
            }
            chain.has_region |= grants.certificate.has_region();
            chain.writes_default |= grants.certificate.writes_default();
        }
        Ok(SignerChain { issuer: Some(issuer), ..chain })
    }

    /// If the chain of a signer ends at a root from a trust list: that root, and when the list ends.
    pub(crate) fn listing_of(
        &self,
        certificate: &Certificate,
        hash: &Digest,
    ) -> Option<(HashedId8, Time)> {
        let first = self.find(hash.id()).filter(|_| self.is_anchor(hash));
        let top = self.get(self.ancestors(first.or(self.issuer_of(certificate))).last()?);
        Some((top.hash.id(), top.listed_until?))
    }

    /// Whether `certificate` really comes from the issuer that it names, as far as that is known.
    /// Its chain must be sound, which shows that for all but an anchor.
    pub(crate) fn is_from_its_issuer(&self, certificate: &Certificate, hash: &Digest) -> bool {
        let issuer = self.issuer_of(certificate).filter(|_| self.is_anchor(hash));
        let key = issuer.and_then(|slot| self.issuer_key(slot));
        key.is_none_or(|key| signature::check_issued_by(certificate, key, None).is_ok())
    }

    /// The chain that a certificate names, as far as it is known. Nothing of it has been checked.
    #[cfg(feature = "alloc")]
    pub(crate) fn claimed_chain(&self, certificate: &Certificate) -> SignerChain {
        SignerChain { issuer: self.issuer_of(certificate), has_region: true, writes_default: false }
    }

    /// Checks a place against every region of a chain. Returns whether all could be checked, or
    /// the certificate whose region it lies outside.
    pub(crate) fn check_place(
        &self,
        signer: (HashedId8, &Certificate),
        chain: &SignerChain,
        place: Position,
    ) -> Result<bool, HashedId8> {
        let mut all_checked = true;
        // In a sound chain, the names further up take in those below.
        let mut is_in_named = false;
        let mut check = |id, certificate: &Certificate| {
            let Some(region) = certificate.region() else { return Ok(()) };
            let is_named = cfg!(feature = "borders") && matches!(region, Region::Identified(_));
            if is_named && is_in_named {
                return Ok(());
            }
            let is_inside = region::contains_place(&region, place);
            is_in_named |= is_named && is_inside == Some(true);
            all_checked &= is_inside.is_some();
            if is_inside == Some(false) { Err(id) } else { Ok(()) }
        };
        check(signer.0, signer.1)?;
        for slot in self.ancestors(chain.issuer) {
            check(self.get(slot).hash.id(), &self.certificate(slot))?;
        }
        Ok(all_checked)
    }
}

/// A sound chain. It holds until [`Authorities::epoch`] changes.
#[derive(Clone, Copy)]
pub(crate) struct SignerChain {
    /// `None` if the signer is itself an anchor.
    issuer: Option<AuthorityHandle>,
    pub(crate) has_region: bool,
    pub(crate) writes_default: bool,
}
