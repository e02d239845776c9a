//! The last step of a round: each message in turn gets its verdict and changes the stores, just as
//! if it had come alone. This file gives the order of the checks, and each has a module of its own.

use super::acceptance::Candidate;
use super::admission::{self, FindCertificate};
use super::entitlement::{self, Entitlement};
use super::pending::{Evidence, Pending, Plan, Whereabouts};
use super::senders::SenderHandle;
use super::shards::Shard;
use super::{Receiver, judgement, profile};
use crate::pool::Standing;
use crate::trust::signature::SignatureOutcome;
use crate::trust::{AuthorityHandle, Coverage};
use crate::wire::SignedData;
use crate::{Claims, Digest, Reason, Report, SignatureStatus, Time, Warning, Warnings, signed};

impl Receiver<'_> {
    #[cfg_attr(target_os = "none", inline(never))] // Smaller frames save a controller flash.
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
            is_from_new_sender: false,
            claims: None,
            #[cfg(feature = "alloc")]
            objections: crate::Objections::default(),
        };
        let shard = self.shards.of_mut(pending.signer);
        shard.clock = pending.message.now.unwrap_or(shard.clock);
        report.outcome = match &pending.signed {
            Ok(signed) => {
                report.claims = Some(Claims::new(signed, pending.signer));
                report.warnings = profile::warnings(signed, &pending.message);
                self.trust.authorities.learn_from(signed);
                let admitted = admission::admit_signer(
                    &mut shard.senders,
                    &self.trust.authorities,
                    pending,
                    signed,
                    shard.clock,
                    |id| admission::find_elsewhere(elsewhere, position, id),
                );
                let outcome = signed::check_header(signed)
                    .and(admitted)
                    .and_then(|slot| self.judge(pending, signed, slot, &mut report));
                #[cfg(feature = "alloc")]
                if outcome.is_err() {
                    report.objections = self.objections(pending, signed, admitted.ok());
                }
                outcome
            }
            Err(reason) => Err(*reason),
        };
        report
    }

    #[cfg_attr(target_os = "none", inline(never))] // Smaller frames save a controller flash.
    fn judge(
        &mut self,
        pending: &Pending,
        signed: &SignedData,
        slot: SenderHandle,
        report: &mut Report,
    ) -> Result<(), Reason> {
        let header = &signed.header;
        let message = &pending.message;
        let senders = &self.shards.of(pending.signer).senders;
        let certificate = senders.certificate(slot);
        let hash = &senders.get(slot).hash;
        let id = hash.id();
        let permission = certificate.permission_for(header.psid);
        if let Some(claims) = &mut report.claims {
            claims.issuer = certificate.issuer().id();
            permission.and_then(|it| it.ssp).map_or(Ok(()), |ssp| claims.set_ssp(ssp))?;
        }

        let issuer = self.trust.authorities.issuer_of(&certificate);
        let gathered_now;
        let evidence = match &pending.evidence {
            Some(evidence) if self.applies(evidence, hash, issuer) => evidence,
            _ => {
                gathered_now = self
                    .examine_alone(pending, slot, issuer)
                    .ok_or(Reason::UnknownSigner { id })?;
                &gathered_now
            }
        };
        report.signature = status_of(evidence.signature);

        let judged_at = message.now.or(header.generation_time);
        let Shard { senders, histories, clock, .. } = self.shards.of_mut(pending.signer);
        let outcome = judgement::judge_sender(senders, &mut self.trust, slot, issuer, evidence)
            .and_then(|judgement| judgement.at(judged_at));
        report.is_revocation_checked = matches!(outcome, Err(Reason::Revoked { .. }));
        let (chain, coverage) = outcome.inspect_err(|_| senders.mention(slot, *clock))?;
        report.is_from_new_sender = senders.standing(slot) == Standing::Unproven;
        senders.prove(slot, *clock);
        note_coverage(report, coverage, judged_at);
        report.warnings.add_if(chain.writes_default, Warning::CertificateNotCanonical);

        let certificate = senders.certificate(slot);
        let authorities = &self.trust.authorities;
        let permission = certificate.permission_for(header.psid);
        let signer = Entitlement { id, certificate, chain, authorities, permission };
        let mut first_fault = Ok(());
        let object = &mut |reason| first_fault = first_fault.and(Err(reason));
        let is_region_checked = entitlement::check(Some(&signer), signed, message, object);
        first_fault?;
        report.warnings.add_if(!is_region_checked, Warning::RegionUnchecked);

        let certificate_end = certificate.validity().end;
        let candidate = Candidate { message, header, evidence, certificate_end };
        let accepted =
            candidate.accept_if_new(&self.policy, histories, clock, &mut report.warnings);
        // The message may have moved the clock, and must not leave its own sender behind.
        senders.get_mut(slot).last_heard = *clock;
        accepted
    }

    fn applies(
        &self,
        evidence: &Evidence,
        certificate: &Digest,
        issuer: Option<AuthorityHandle>,
    ) -> bool {
        evidence.certificate == *certificate
            && evidence.issuer == self.trust.authorities.serial_of(issuer)
    }

    #[cold]
    fn examine_alone(
        &self,
        pending: &Pending,
        slot: SenderHandle,
        issuer: Option<AuthorityHandle>,
    ) -> Option<Evidence> {
        let plan = Plan {
            signer: Whereabouts::Sender(slot),
            issuer,
            check_issuer: false,
            table: None,
            issuer_table: None,
            #[cfg(feature = "alloc")]
            is_summed: false,
        };
        let mut alone = [Pending { plan: Some(plan), evidence: None, ..*pending }];
        self.examine::<1>(&mut alone, None);
        alone[0].evidence
    }
}

fn status_of(signature: SignatureOutcome) -> SignatureStatus {
    match signature {
        SignatureOutcome::Verifies => SignatureStatus::Valid,
        SignatureOutcome::Fails(_) => SignatureStatus::Invalid,
        SignatureOutcome::BadKey(_) | SignatureOutcome::NoKey => SignatureStatus::Unchecked,
    }
}

fn note_coverage(report: &mut Report, coverage: Coverage, now: Option<Time>) {
    report.is_revocation_checked = coverage.due.is_some();
    report.warnings.add_if(coverage.due.is_some() && now > coverage.due, Warning::CrlOverdue);
    report.warnings.add_if(coverage.has_gap, Warning::CrlMissing);
}
