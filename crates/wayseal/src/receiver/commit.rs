//! The last step of a round: each message in turn gets its verdict and changes the stores, just as
//! if it had come alone.

use super::pending::{Evidence, Finding, Pending, Plan, Source};
use super::replay::{Accepted, Sighting};
use super::{Certificates, FindCertificate, Receiver, find_elsewhere, profile};
use crate::wire::{Certificate, MAX_CHAIN_LEN, SignedData, Signer};
use crate::{Claims, Reason, Repeat, Report, SignatureStatus, Time, Warning, Warnings};

impl Receiver<'_> {
    pub(super) fn commit<'m>(
        &mut self,
        pending: &Pending<'m>,
        position: usize,
        elsewhere: FindCertificate<'_, 'm>,
    ) -> Report<'m> {
        let mut report = Report {
            outcome: Ok(()),
            signature: SignatureStatus::Unchecked,
            warnings: Warnings::default(),
            is_revocation_checked: false,
            claims: None,
        };
        self.clock = pending.message.now.unwrap_or(self.clock);
        report.outcome = match &pending.signed {
            Ok(signed) => {
                report.claims = Some(Claims::new(signed, pending.signer));
                report.warnings = profile::warnings(signed, &pending.message);
                self.learn_authorities(signed);
                // Even a message that fails makes its certificate known.
                let admitted = self.admit_signer(pending, signed, position, elsewhere);
                profile::check(signed)
                    .and(admitted)
                    .and_then(|slot| self.judge(pending, signed, slot, &mut report))
            }
            Err(reason) => Err(*reason),
        };
        report
    }

    fn learn_authorities(&mut self, signed: &SignedData) {
        let authorities = &mut self.certificates.authorities;
        // An authority that cannot be stored stays unknown, and the verdict says so.
        if let Signer::Certificates(chain) = signed.signer
            && chain.len() > 1
        {
            let issuers: heapless::Vec<Certificate, MAX_CHAIN_LEN> = chain.iter().skip(1).collect();
            for issuer in issuers.iter().rev() {
                authorities.learn(issuer);
            }
        }
        if let Some(Ok(requested)) = signed.header.requested_certificate.map(Certificate::parse) {
            authorities.learn(&requested);
        }
        authorities.settle();
    }

    /// Returns the slot of the signer's certificate.
    fn admit_signer<'m>(
        &mut self,
        pending: &Pending<'m>,
        signed: &SignedData,
        position: usize,
        elsewhere: FindCertificate<'_, 'm>,
    ) -> Result<usize, Reason> {
        let Certificates { senders, authorities } = &mut self.certificates;
        let id = pending.signer.ok_or(Reason::SelfSigned)?;
        if let (Signer::Certificates(_), Some((certificate, hash))) =
            (signed.signer, &pending.carried)
        {
            senders.admit(certificate, hash, self.clock)
        } else if let Some(slot) = senders.find(id) {
            Ok(slot)
        } else if let Some(slot) = authorities.find(id) {
            senders.admit(&authorities.certificate(slot), &authorities.get(slot).hash, self.clock)
        } else {
            let (certificate, hash) =
                find_elsewhere(elsewhere, position, id).ok_or(senders.reason_for_missing(id))?;
            senders.admit(&certificate, &hash, self.clock)
        }
    }

    fn judge(
        &mut self,
        pending: &Pending,
        signed: &SignedData,
        slot: usize,
        report: &mut Report,
    ) -> Result<(), Reason> {
        let certificate = self.certificates.senders.certificate(slot);
        let id = self.certificates.senders.get(slot).hash.id();
        let permission = certificate.permission_for(signed.header.psid);
        let is_permitted = permission.is_some();
        if let (Some(ssp), Some(claims)) = (permission.and_then(|it| it.ssp), &mut report.claims) {
            claims.set_ssp(ssp)?;
        }

        let issuer = self.certificates.authorities.issuer_of(&certificate);
        let gathered_now;
        let evidence = match &pending.evidence {
            Some(evidence) if self.applies(evidence, slot, issuer) => evidence,
            _ => {
                gathered_now = self
                    .examine_alone(pending, slot, issuer)
                    .ok_or(Reason::UnknownSigner { id })?;
                &gathered_now
            }
        };
        report.signature = match evidence.signature {
            Finding::Verifies => SignatureStatus::Valid,
            Finding::Fails(_) => SignatureStatus::Invalid,
            Finding::BadKey(_) | Finding::NoKey => SignatureStatus::Unchecked,
        };
        let (header, now) = (&signed.header, pending.message.now);
        let judged_at = now.or(header.generation_time);
        let outcome = self.authenticate(slot, issuer, evidence).and_then(|it| it.at(judged_at));
        report.is_revocation_checked = matches!(outcome, Err(Reason::Revoked { .. }));
        let (chain, coverage) =
            outcome.inspect_err(|_| self.certificates.senders.mention(slot, self.clock))?;
        self.certificates.senders.prove(slot, self.clock);

        report.is_revocation_checked = coverage.due.is_some();
        let is_overdue = coverage.due.is_some() && judged_at > coverage.due;
        report.warnings.add_if(is_overdue, Warning::CrlOverdue);
        report.warnings.add_if(coverage.has_gap, Warning::CrlMissing);
        report.warnings.add_if(chain.writes_default, Warning::CertificateNotCanonical);
        let certificate = self.certificates.senders.certificate(slot);
        let validity = certificate.validity();
        if let Some(time) = header.generation_time.or(now).filter(|&time| !validity.contains(time))
        {
            return Err(Reason::OutsideValidity { time, validity });
        }
        if !is_permitted {
            return Err(Reason::NotPermitted { psid: header.psid });
        }
        if let Some(label) = pending.message.wsmp_psid.filter(|&psid| psid != header.psid) {
            return Err(Reason::PsidMismatch { header: label, signed: header.psid });
        }
        let place = header.generation_location.map(|it| it.position).filter(|it| it.is_known());
        let region_checked =
            self.certificates.authorities.check_place((id, &certificate), &chain, place)?;
        report.warnings.add_if(!region_checked, Warning::RegionUnchecked);
        self.accept_if_new(pending, signed, validity.end, evidence, &mut report.warnings)
    }

    fn applies(&self, evidence: &Evidence, slot: usize, issuer: Option<usize>) -> bool {
        evidence.certificate == self.certificates.senders.get(slot).hash
            && evidence.issuer == self.certificates.serial_of(issuer)
    }

    #[cold]
    fn examine_alone(
        &self,
        pending: &Pending,
        slot: usize,
        issuer: Option<usize>,
    ) -> Option<Evidence> {
        let plan = Plan {
            source: Source::Sender(slot),
            issuer,
            check_issuer: false,
            table: None,
            issuer_table: None,
        };
        let mut alone = [Pending { plan: Some(plan), ..*pending }];
        self.examine::<1>(&mut alone, None);
        alone[0].evidence
    }

    /// Checks the signature and the chain of a list. Returns the signer's slot.
    ///
    /// Other lists are not asked about the signer. If they were, their order would matter, and a
    /// list that revokes a signer would undo all that this signer has revoked.
    pub(super) fn authenticate_alone(
        &mut self,
        pending: &Pending,
        signed: &SignedData,
    ) -> Result<usize, Reason> {
        profile::check(signed)?;
        self.learn_authorities(signed);
        let slot = self.admit_signer(pending, signed, 0, &mut |_, _| None)?;
        let issuer =
            self.certificates.authorities.issuer_of(&self.certificates.senders.certificate(slot));
        let evidence = self.examine_alone(pending, slot, issuer).ok_or(Reason::SelfSigned)?;
        if let Finding::Fails(reason) = evidence.signature {
            return Err(reason);
        }
        self.check_chain_of(slot, &evidence).map(|_| slot)
    }

    /// Freshness and replay. Only a message that passes them is remembered.
    fn accept_if_new(
        &mut self,
        pending: &Pending,
        signed: &SignedData,
        certificate_end: Time,
        evidence: &Evidence,
        warnings: &mut Warnings,
    ) -> Result<(), Reason> {
        let (header, message) = (&signed.header, &pending.message);
        let rule = self.policy.rule(header.psid);
        if let Some(now) = message.now.or(header.generation_time) {
            rule.check_freshness(header, certificate_end, now)?;
        }
        let key = (evidence.certificate.id(), message.channel);
        let entry = Accepted::new(header.generation_time, &evidence.digest);
        let sighting = self.histories.look_up(key, entry);
        match (&sighting, rule.repeat) {
            (Sighting::New, _) => {}
            (Sighting::Repeat, Repeat::Replay) => return Err(Reason::Replay),
            (&Sighting::Behind(horizon), Repeat::Replay) => {
                return Err(Reason::BehindHistory { horizon });
            }
            (Sighting::Dropped, Repeat::Replay) => return Err(Reason::HistoryDropped),
            (Sighting::Repeat, Repeat::Warning) => warnings.add_if(true, Warning::Repeat),
            // It is valid whether or not it is a repeat: a roadside unit sends one TIM for hours.
            (Sighting::Behind(_) | Sighting::Dropped, Repeat::Warning) => {
                warnings.add_if(true, Warning::ReplayUnchecked)
            }
        }
        if let Some(warning) = warnings.iter().next().filter(|_| self.policy.strict) {
            return Err(Reason::Strict(warning));
        }
        self.clock = message.now.or(header.generation_time).unwrap_or(self.clock);
        if matches!(sighting, Sighting::New) {
            self.histories.remember(key, entry, self.clock);
        }
        Ok(())
    }
}
