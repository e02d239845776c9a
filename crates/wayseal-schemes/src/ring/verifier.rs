//! Gives every frame of a capture its verdict under the ring scheme.

use std::io;

use wayseal::Warning;
use wayseal_capture::{Body, Frame, Frames, Reader};
use wayseal_pairing::ring::{Incoming, Parameters, Receiver, Report, RevocationList, Settings};
use wayseal_pairing::{Curve, Rng, Verdict};
use wayseal_verify::{Clock, Error};

use super::record::RingRecord;

const BATCH: usize = 64;

/// Verifies inputs one after another. They share no replay history.
pub struct Verifier<C: Curve> {
    parameters: Parameters<C>,
    /// Which profiles to accept.
    pub settings: Settings,
    /// What "now" is. It is each frame's capture time at first.
    pub clock: Clock,
    revocations: Option<RevocationList>,
    is_revocation_skipped: bool,
}

impl<C: Curve> Verifier<C> {
    /// Without `revocations`, no message is valid.
    pub fn new(parameters: Parameters<C>, revocations: Option<RevocationList>) -> Self {
        Self {
            parameters,
            settings: Settings::default(),
            clock: Clock::Capture,
            revocations,
            is_revocation_skipped: false,
        }
    }

    /// A verifier that **lets revoked senders pass**, with the warning `crl_missing`.
    pub fn without_revocation(parameters: Parameters<C>) -> Self {
        let unchecked = Some(RevocationList::unchecked());
        Self { is_revocation_skipped: true, ..Self::new(parameters, unchecked) }
    }

    /// Hands `output` a record for every frame, in order, some at a time. If the input is damaged,
    /// the records before the damage are handed over first.
    pub fn verify(
        &self,
        reader: &mut Reader,
        rng: Rng,
        mut output: impl FnMut(&mut [RingRecord]) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut receiver = Receiver::new(self.parameters.clone(), self.settings);
        if let Some(list) = &self.revocations {
            receiver
                .set_revocations(list.clone())
                .map_err(|error| Error::Input(io::Error::other(error).into()))?;
        }
        let mut frames = Frames::default();
        loop {
            let has_more = frames.refill(reader, BATCH);
            let timed: Vec<_> = frames.iter().map(|frame| (self.now(&frame), frame)).collect();
            let incoming = timed.iter().filter_map(|(now, frame)| {
                let Body::Ring(bytes) = frame.body else { return None };
                Some(Incoming { bytes, now: *now, channel: frame.interface })
            });
            let mut reports = receiver.verify(&incoming.collect::<Vec<_>>(), rng).into_iter();
            let record = |(now, frame): &(Option<u64>, Frame)| {
                let report = matches!(frame.body, Body::Ring(_)).then(|| reports.next()).flatten();
                self.record(reader.name(), frame, now.is_some(), report)
            };
            let mut records: Vec<_> = timed.iter().map(record).collect();
            if !records.is_empty() {
                output(&mut records).map_err(Error::Output)?;
            }
            if !has_more? {
                return Ok(());
            }
        }
    }

    fn now(&self, frame: &Frame) -> Option<u64> {
        self.clock.now(frame.time).map(|time| time.to_unix_micros().max(0) as u64)
    }

    fn record<'a>(
        &self,
        file: &'a str,
        frame: &Frame,
        has_clock: bool,
        report: Option<Report<'a>>,
    ) -> RingRecord<'a> {
        let refusal = match (report, &frame.body) {
            (Some(report), _) => report.result.err().map(|it| (it.verdict(), it.to_string())),
            (None, Body::Skipped(skipped)) => {
                Some((of_skipped(skipped.verdict()), skipped.to_string()))
            }
            (None, _) => Some((
                Verdict::Unsigned,
                "no ring message; `wayseal verify` checks IEEE 1609.2".into(),
            )),
        };
        let (verdict, reason) = refusal.unzip();
        let claims = report.and_then(|it| it.claims);
        let lacks =
            [(!has_clock, Warning::NoClock), (self.is_revocation_skipped, Warning::CrlMissing)];
        let lacking = lacks.into_iter().filter(|&(applies, _)| applies && claims.is_some());
        RingRecord {
            file,
            item: frame.item,
            verdict: verdict.unwrap_or(Verdict::Valid),
            reason,
            claims,
            warnings: lacking.map(|(_, warning)| warning).collect(),
        }
    }
}

fn of_skipped(verdict: wayseal::Verdict) -> Verdict {
    match verdict {
        wayseal::Verdict::NotV2x => Verdict::NotV2x,
        wayseal::Verdict::Unsigned => Verdict::Unsigned,
        wayseal::Verdict::Malformed => Verdict::Malformed,
        _ => Verdict::Unsupported,
    }
}
