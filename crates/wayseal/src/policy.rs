//! How fresh each kind of message must be, and what a repeat means.

use core::time::Duration;

use crate::wire::HeaderInfo;
use crate::{Reason, Time, psid};

const MAX_RULES: usize = 32;

/// What it means when a message that was accepted arrives again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// The verdict is `replay`.
    Replay,
    /// Senders repeat these on purpose.
    Warning,
}

/// The settings for one PSID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// The greatest age.
    pub past: Duration,
    /// How far ahead of the clock a generation time may be.
    pub future: Duration,
    /// Whether a message with an expiry time stays fresh until then, as long as its certificate lasts.
    pub until_expiry: bool,
    /// What a repeat means.
    pub repeat: Repeat,
}

impl Rule {
    /// `certificate_end` is when the signer's certificate ends. No expiry time outlasts it.
    pub(crate) fn check_freshness(
        &self,
        header: &HeaderInfo,
        certificate_end: Time,
        now: Time,
    ) -> Result<(), Reason> {
        if let Some(expiry) = header.expiry_time.filter(|&expiry| now > expiry) {
            return Err(Reason::Expired { ago: now.since(expiry) });
        }
        let Some(generated) = header.generation_time else { return Ok(()) };
        let age = now.since(generated);
        let ahead = generated.since(now);
        if age > self.past {
            if !self.until_expiry || header.expiry_time.is_none() {
                return Err(Reason::Stale { age, limit: self.past });
            } else if now >= certificate_end {
                return Err(Reason::OutlivedCertificate { age, end: certificate_end });
            }
        }
        if ahead > self.future {
            return Err(Reason::Future { ahead, limit: self.future });
        }
        Ok(())
    }
}

/// A policy has rules for at most 32 PSIDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a policy has rules for at most {MAX_RULES} PSIDs")]
pub struct TooManyRules;

/// A receiver's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Whether every warning rejects the message.
    pub strict: bool,
    /// The rule for PSIDs that have none of their own.
    pub others: Rule,
    rules: heapless::Vec<(u32, Rule), MAX_RULES>,
}

impl Policy {
    /// The rule that applies to `psid`.
    pub fn rule(&self, psid: u32) -> Rule {
        self.rules.iter().find(|(listed, _)| *listed == psid).map_or(self.others, |(_, rule)| *rule)
    }

    /// Every rule, with that for the other PSIDs.
    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        self.rules.iter().map(|(_, rule)| *rule).chain([self.others])
    }

    /// Gives `psid` a rule of its own.
    pub fn set_rule(&mut self, psid: u32, rule: Rule) -> Result<(), TooManyRules> {
        self.rules.retain(|(listed, _)| *listed != psid);
        self.rules.push((psid, rule)).or(Err(TooManyRules))
    }
}

impl Default for Policy {
    fn default() -> Self {
        let rule = |past_ms, future_ms, repeat| Rule {
            past: Duration::from_millis(past_ms),
            future: Duration::from_millis(future_ms),
            until_expiry: false,
            repeat,
        };
        Self {
            strict: false,
            others: Rule { until_expiry: true, ..rule(600_000, 30_000, Repeat::Warning) },
            rules: heapless::Vec::from_array([
                (psid::BSM, rule(30_000, 30_000, Repeat::Replay)),
                (psid::CAM, rule(2_000, 220, Repeat::Replay)),
                (psid::DENM, rule(600_000, 220, Repeat::Warning)),
                (psid::SPAT, rule(30_000, 30_000, Repeat::Warning)),
                (psid::SPATEM, rule(30_000, 30_000, Repeat::Warning)),
            ]),
        }
    }
}
