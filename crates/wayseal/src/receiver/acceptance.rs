//! The last checks: freshness, replay and a strict policy. Only what passes them is remembered.

use super::message::Message;
use super::pending::Evidence;
use super::replay::{Accepted, Histories, Sighting};
use crate::wire::HeaderInfo;
use crate::{Policy, Reason, Repeat, Time, Warning, Warnings};

/// A message that its signer was entitled to send.
pub(super) struct Candidate<'a> {
    pub(super) message: &'a Message<'a>,
    pub(super) header: &'a HeaderInfo<'a>,
    pub(super) evidence: &'a Evidence,
    pub(super) certificate_end: Time,
}

impl Candidate<'_> {
    /// An accepted message moves the receiver's `clock`, if the caller has none.
    #[inline(never)] // A smaller frame for its caller saves a controller flash.
    pub(super) fn accept_if_new(
        &self,
        policy: &Policy,
        histories: &mut Histories,
        clock: &mut Time,
        warnings: &mut Warnings,
    ) -> Result<(), Reason> {
        let Self { message, header, evidence, certificate_end } = *self;
        let rule = policy.rule(header.psid);
        let now = message.now.or(header.generation_time);
        if let Some(now) = now {
            rule.check_freshness(header, certificate_end, now)?;
        }
        let key = (evidence.certificate.id(), message.channel);
        let entry = Accepted::new(header.generation_time, &evidence.digest);
        let sighting = histories.look_up(key, entry);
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
        if let Some(warning) = warnings.iter().next().filter(|_| policy.strict) {
            return Err(Reason::Strict(warning));
        }
        *clock = now.unwrap_or(*clock);
        if matches!(sighting, Sighting::New) {
            histories.remember(key, entry, *clock);
        }
        Ok(())
    }
}
