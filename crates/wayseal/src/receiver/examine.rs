//! The second step of a round: hashing and signatures. It changes no store, so it can run on
//! many threads.

use rand_chacha::ChaCha20Rng;
use wayseal_ec::{BatchEffort, Check, Key, Outcome};

use super::Receiver;
use super::pending::{Evidence, Pending, Plan};
use crate::trust::signature::{self, IssuerKey, SignatureOutcome};

impl Receiver<'_> {
    /// Gathers the evidence for at most `N` messages. Without `weights`, nothing is batched.
    #[inline(never)]
    pub(super) fn examine<const N: usize>(
        &self,
        chunk: &mut [Pending],
        weights: Option<ChaCha20Rng>,
    ) -> BatchEffort {
        let mut evidence = heapless::Vec::<Option<Evidence>, N>::new();
        let mut checks = heapless::Vec::<Check, N>::new();
        let mut positions = heapless::Vec::<usize, N>::new();
        for (position, pending) in chunk.iter().enumerate() {
            let prepared = self.prepare(pending);
            if let Some((_, Some(check))) = prepared {
                checks.extend([check]);
                positions.extend([position]);
            }
            evidence.extend([prepared.map(|(evidence, _)| evidence)]);
        }
        let effort = weights
            .filter(|_| N > 1)
            .map(|mut weights| self.backend.verify_batch_vartime(&mut checks, &mut weights));
        self.backend.verify_each_vartime(&mut checks);
        for (check, &position) in checks.iter().zip(&positions) {
            if let (Some(evidence), Some(outcome)) = (&mut evidence[position], check.outcome()) {
                evidence.signature = outcome.into();
            }
        }

        checks.clear();
        positions.clear();
        for (position, pending) in chunk.iter().enumerate() {
            // A chain is not judged for a message whose own signature fails.
            if evidence[position]
                .as_ref()
                .is_some_and(|it| !matches!(it.signature, SignatureOutcome::Fails(_)))
                && let Some(check) = self.prepare_issuer_check(pending)
            {
                checks.extend([check]);
                positions.extend([position]);
            }
        }
        self.backend.verify_each_vartime(&mut checks);
        for (check, &position) in checks.iter().zip(&positions) {
            if let Some(evidence) = &mut evidence[position] {
                evidence.issuer_signature_holds = Some(check.outcome() == Some(Outcome::Valid));
            }
        }

        drop(checks);
        for (pending, evidence) in chunk.iter_mut().zip(&evidence) {
            pending.evidence = *evidence;
        }
        effort.unwrap_or_default()
    }

    fn issuer_key(&self, plan: &Plan) -> Option<IssuerKey<'_>> {
        let issuer = self.trust.authorities.issuer_key(plan.issuer?)?;
        Some(IssuerKey {
            table: plan.issuer_table.and_then(|slot| self.issuer_tables.get(slot, issuer.hash)),
            ..issuer
        })
    }

    /// The evidence so far, and the check that will complete it.
    #[inline]
    fn prepare<'a>(&'a self, pending: &'a Pending) -> Option<(Evidence, Option<Check<'a>>)> {
        #[cfg(feature = "alloc")]
        if let Some(summed) = pending.evidence {
            return Some((summed, None));
        }
        let plan = pending.plan.as_ref()?;
        let signed = pending.signed.as_ref().ok()?;
        let shard = self.shards.of(pending.signer);
        let (certificate, hash) =
            plan.signer.certificate(pending, &shard.senders, &self.trust.authorities)?;
        let issuer = self.trust.authorities.serial_of(plan.issuer);
        let key = match plan.table.and_then(|slot| shard.tables.get(slot, hash)) {
            Some(table) => Ok(Some(Key::Table(table))),
            None => signature::key_of(&certificate, self.issuer_key(plan)),
        };
        let digest = signed.digest_under(hash);
        let (signature, check) = match signature::signer_check(signed, &digest, key) {
            Ok(check) => (SignatureOutcome::NoKey, Some(check)),
            Err(outcome) => (outcome, None),
        };
        Some((
            Evidence {
                certificate: *hash,
                issuer,
                digest,
                signature,
                issuer_signature_holds: None,
            },
            check,
        ))
    }

    fn prepare_issuer_check<'a>(&'a self, pending: &'a Pending) -> Option<Check<'a>> {
        let plan = pending.plan.as_ref().filter(|plan| plan.check_issuer)?;
        signature::issuer_check(
            &plan
                .signer
                .certificate(
                    pending,
                    &self.shards.of(pending.signer).senders,
                    &self.trust.authorities,
                )?
                .0,
            self.issuer_key(plan)?,
        )
        .ok()?
    }
}
