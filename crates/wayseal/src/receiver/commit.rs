//! The last step of a round: each message in turn gets its verdict and changes the stores, just as
//! if it had come alone.

use super::pending::{Evidence, Finding, Pending, Plan, Source};
use super::replay::{Accepted, Sighting};
use super::{Certificates, FindCertificate, Receiver, find_elsewhere, profile};
use crate::trust::SignerChain;
use crate::wire::{Certificate, MAX_CHAIN_LEN, SignedData, Signer};
use crate::{
    CertificateFault, Claims, HashedId8, Reason, Repeat, Report, SignatureStatus, Warning, Warnings,
};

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
            claims: None,
        };
        report.outcome = match &pending.signed {
            Ok(signed) => {
                report.claims = Some(Claims::new(signed, pending.signer));
                report.warnings = profile::warnings(signed, &pending.message);
                self.learn_authorities(signed);
                self.admit_signer(pending, signed, position, elsewhere)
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
            senders.admit(certificate, hash)
        } else if let Some(slot) = senders.find(id) {
            Ok(slot)
        } else if let Some(slot) = authorities.find(id) {
            senders.admit(&authorities.certificate(slot), &authorities.get(slot).hash)
        } else {
            let (certificate, hash) =
                find_elsewhere(elsewhere, position, id).ok_or(Reason::UnknownSigner { id })?;
            senders.admit(&certificate, &hash)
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
        let chain = self
            .authenticate(slot, issuer, evidence)
            .inspect_err(|_| self.certificates.senders.mention(slot))?;
        self.certificates.senders.prove(slot);

        let (header, now) = (&signed.header, pending.message.now);
        let certificate = self.certificates.senders.certificate(slot);
        let judged_at = now.or(header.generation_time);
        if let Some((id, until)) =
            chain.listed_until.filter(|&(_, until)| judged_at.is_none_or(|now| now > until))
        {
            return Err(Reason::TrustListEnded { id, until });
        }
        report
            .warnings
            .add_if(chain.crl_due.is_some() && judged_at > chain.crl_due, Warning::CrlOverdue);
        let validity = certificate.validity();
        if let Some(time) = header.generation_time.or(now).filter(|&time| !validity.contains(time))
        {
            return Err(Reason::OutsideValidity { time, validity });
        }
        if !is_permitted {
            return Err(Reason::NotPermitted { psid: header.psid });
        }
        let place =
            header.generation_location.map(|it| it.position).filter(|it| it.degrees().is_some());
        let region_checked =
            self.certificates.authorities.check_place((id, &certificate), &chain, place)?;
        report.warnings.add_if(!region_checked, Warning::RegionUnchecked);
        self.accept_if_new(pending, signed, id, evidence, &mut report.warnings)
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

    /// Succeeds if the signature verifies and its certificate chains to an anchor.
    fn authenticate(
        &mut self,
        slot: usize,
        issuer: Option<usize>,
        evidence: &Evidence,
    ) -> Result<SignerChain, Reason> {
        let Certificates { senders, authorities } = &mut self.certificates;
        match evidence.signature {
            Finding::Fails(reason) => return Err(reason),
            Finding::Verifies => {
                let sender = senders.get_mut(slot);
                sender.good_signatures = sender.good_signatures.saturating_add(1);
            }
            Finding::BadKey(_) | Finding::NoKey => {}
        }
        let (sender, epoch) = (senders.get(slot), authorities.epoch());
        let chain = match sender.chain_in(epoch) {
            Some(chain) => *chain,
            None => {
                let certificate = senders.certificate(slot);
                let mut chain = authorities.check_signer(
                    &certificate,
                    &sender.hash,
                    evidence.issuer_signature_holds,
                );
                // Only for the key's holder, since looking up a new period costs a pass over the lists.
                if let (Ok(sound), false) = (&mut chain, self.revocations.is_empty()) {
                    if !matches!(evidence.signature, Finding::Verifies) {
                        return Err(without_key(evidence));
                    }
                    match self
                        .revocations
                        .check(&authorities.members((sender.hash.id(), certificate), sound))
                    {
                        Ok(due) => sound.crl_due = due,
                        Err(id) => chain = Err(Reason::Revoked { id }),
                    }
                }
                if chain.is_ok() || issuer.is_some_and(|issuer| authorities.is_anchored(issuer)) {
                    senders.get_mut(slot).chain = Some((epoch, chain));
                }
                chain
            }
        }?;
        if matches!(evidence.signature, Finding::Verifies) {
            Ok(chain)
        } else {
            Err(without_key(evidence))
        }
    }

    /// Checks the signature and the chain of a message that is not traffic. Returns the signer's slot.
    pub(super) fn authenticate_alone(
        &mut self,
        pending: &Pending,
        signed: &SignedData,
    ) -> Result<usize, Reason> {
        self.learn_authorities(signed);
        let slot = self.admit_signer(pending, signed, 0, &mut |_, _| None)?;
        let issuer =
            self.certificates.authorities.issuer_of(&self.certificates.senders.certificate(slot));
        let evidence = self.examine_alone(pending, slot, issuer).ok_or(Reason::SelfSigned)?;
        self.authenticate(slot, issuer, &evidence).map(|_| slot)
    }

    /// Freshness and replay. Only a message that passes them is remembered.
    fn accept_if_new(
        &mut self,
        pending: &Pending,
        signed: &SignedData,
        id: HashedId8,
        evidence: &Evidence,
        warnings: &mut Warnings,
    ) -> Result<(), Reason> {
        let (header, message) = (&signed.header, &pending.message);
        let rule = self.policy.rule(header.psid);
        if let Some(now) = message.now.or(header.generation_time) {
            rule.check_freshness(header, now)?;
        }
        let (key, entry) =
            ((id, message.channel), Accepted::new(header.generation_time, &evidence.digest));
        let sighting = self.histories.look_up(key, entry, message.now);
        match (&sighting, rule.repeat) {
            (Sighting::New, _) => {}
            (Sighting::Repeat, Repeat::Replay) => return Err(Reason::Replay),
            (Sighting::Repeat, Repeat::Warning) => warnings.add_if(true, Warning::Repeat),
            (&Sighting::Behind(horizon), Repeat::Replay) if header.generation_time.is_some() => {
                return Err(Reason::BehindHistory { horizon });
            }
            // A roadside unit repeats one TIM for hours between its SPaTs. That must not go stale.
            (Sighting::Behind(_) | Sighting::Unchecked, _) => {
                warnings.add_if(true, Warning::ReplayUnchecked)
            }
        }
        if let Some(warning) = warnings.iter().next().filter(|_| self.policy.strict) {
            return Err(Reason::Strict(warning));
        }
        if matches!(sighting, Sighting::New | Sighting::Unchecked) {
            self.histories.remember(key, entry, message.now);
        }
        Ok(())
    }
}

/// Why a certificate with a sound chain gave no key to verify under.
fn without_key(evidence: &Evidence) -> Reason {
    let fault = if let Finding::BadKey(fault) = evidence.signature {
        fault
    } else {
        CertificateFault::WrongForm
    };
    Reason::BadCertificate { id: evidence.certificate.id(), fault }
}
