//! The findings that need earlier frames, also those of senders that the receiver does not trust.

use std::hash::{BuildHasher, RandomState};

use wayseal::payload::{Contents, Position};
use wayseal::{HashedId8, Policy, Repeat, Report, SignatureStatus, Verdict};

use super::finding::{Finding, Findings};
use crate::copies::{Hearing, identity};
use crate::recent::Recent;

/// These fill tables of 2^19 and 2^17 places, as far as a hash map lets them be filled.
const MESSAGES: usize = 450_000;
const STATIONS: usize = 114_000;
/// Two uses of an ID count as one unit's if they are this near, in tenths of a microdegree.
const SAME_AREA: u32 = 5_000_000;
const ROADSIDE_UNIT: u8 = 15;

/// The last use of an ID.
#[derive(Clone, Copy)]
struct IdUse {
    /// The first certificate that it was used under.
    signer: HashedId8,
    is_valid: bool,
    position: Option<Position>,
}

impl IdUse {
    fn continues(&self, last: &Self) -> bool {
        let is_near = |(a, b): (Position, Position)| {
            a.latitude.abs_diff(b.latitude).max(a.longitude.abs_diff(b.longitude)) <= SAME_AREA
        };
        self.position.zip(last.position).is_none_or(is_near)
    }
}

#[derive(Default)]
pub(crate) struct Watch {
    hasher: RandomState,
    /// Whether each message that the receiver refused, and so does not remember, was heard.
    refused: Recent<u64, bool, MESSAGES>,
    ids: Recent<u32, IdUse, STATIONS>,
}

impl Watch {
    /// A message whose signature fails leaves no trace, so it cannot put its signer under suspicion.
    pub(crate) fn observe(
        &mut self,
        report: &Report,
        contents: Option<&Contents>,
        Hearing { channel, unit }: Hearing,
        policy: &Policy,
        findings: &mut Findings,
    ) {
        let Some(claims) = report.claims() else { return };
        let Some(signer) = claims.signer.filter(|_| report.signature() != SignatureStatus::Invalid)
        else {
            return;
        };
        let is_valid = report.verdict() == Verdict::Valid;
        if !is_valid && policy.rule(claims.psid).repeat == Repeat::Replay {
            let key = self.hasher.hash_one((channel, unit, identity(claims)));
            let was_heard = self.refused.entry(key, false);
            findings.add_if(std::mem::replace(was_heard, true), Finding::Replay);
        }
        let is_mobile = |it: &&Contents| {
            it.describes_its_sender(claims.psid) && it.station_type != Some(ROADSIDE_UNIT)
        };
        if let Some(&Contents { station: Some(id), position, .. }) = contents.filter(is_mobile) {
            let outlives = self.outlives(id, IdUse { signer, is_valid, position });
            findings.add_if(outlives, Finding::IdOutlivesPseudonym);
        }
    }

    pub(crate) fn age(&mut self) {
        self.refused.age();
        self.ids.age();
    }

    fn outlives(&mut self, id: u32, now: IdUse) -> bool {
        let last = self.ids.entry(id, now);
        // Anybody can send a message that is not valid, so it tells nothing about one that is.
        let continues = now.continues(last) && (last.is_valid || !now.is_valid);
        let outlives = continues && last.signer != now.signer;
        if now.is_valid || !last.is_valid {
            *last = IdUse { signer: if continues { last.signer } else { now.signer }, ..now };
        }
        outlives
    }
}
