//! Gives every frame of a capture its verdict under the ring scheme.

use std::io;

use wayseal::Warning;
use wayseal_capture::live::{Arrivals, Live};
use wayseal_capture::{Body, Frame, Frames, Reader};
use wayseal_pairing::ring::{Incoming, Parameters, Receiver, Report, RevocationList, Settings};
use wayseal_pairing::{Curve, Rng, Verdict};
use wayseal_verify::{Clock, Error};

use super::record::RingRecord;

const BATCH: usize = 64;
/// The replay channel of all sockets, which no interface of a capture has.
const SOCKETS: u64 = u64::MAX;

/// Where frames come from.
struct Input<'a> {
    name: &'a str,
    clock: Clock,
    /// Without one, each interface has its own replay history.
    channel: Option<u64>,
}

impl Input<'_> {
    fn now(&self, frame: &Frame) -> Option<u64> {
        self.clock.now(frame.time).map(|time| time.to_unix_micros().max(0) as u64)
    }
}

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

    /// The list that each input starts with.
    pub fn revocations(&self) -> Option<&RevocationList> {
        self.revocations.as_ref()
    }

    /// Hands `output` a record for every frame, in order, some at a time. If the input is damaged,
    /// the records before the damage are handed over first.
    pub fn verify(
        &self,
        reader: &mut Reader,
        rng: Rng,
        mut output: impl FnMut(&mut [RingRecord]) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut receiver = self.receiver().map_err(|error| Error::Input(error.into()))?;
        let mut frames = Frames::default();
        loop {
            let has_more = frames.refill(reader, BATCH);
            let input = Input { name: reader.name(), clock: self.clock, channel: None };
            self.judge(&mut receiver, &input, &frames, rng, &mut output).map_err(Error::Output)?;
            if !has_more? {
                return Ok(());
            }
        }
    }

    /// Reads all `sources` at once, until each has ended, and returns how it did. `output` gets the
    /// position of a source with its records. All sockets share one replay history, since anyone
    /// can send to any of them.
    ///
    /// `newer_list` is asked before each batch. A list that is older after all is an error.
    pub fn verify_live(
        &self,
        sources: Vec<Live>,
        rng: Rng,
        mut newer_list: impl FnMut() -> Option<RevocationList>,
        mut output: impl FnMut(usize, &mut [RingRecord]) -> io::Result<()>,
    ) -> io::Result<Vec<Result<(), wayseal_capture::Error>>> {
        let mut receiver = self.receiver()?;
        let described: Vec<_> =
            sources.iter().map(|it| (it.name().to_owned(), it.is_timed_on_arrival())).collect();
        let mut arrivals = Arrivals::start(sources);
        for mut arrival in arrivals.by_ref() {
            if let Some(list) = newer_list() {
                receiver.set_revocations(list).map_err(io::Error::other)?;
            }
            arrival.shed_if_overloaded(|_| false);
            let (name, is_socket) = &described[arrival.source];
            // A datagram's own time is the system's at its arrival, however long it then waits.
            let is_on_arrival = *is_socket && self.clock == Clock::System;
            let clock = if is_on_arrival { Clock::Capture } else { self.clock };
            let input = Input { name, clock, channel: is_socket.then_some(SOCKETS) };
            self.judge(&mut receiver, &input, &arrival.frames, rng, |it| {
                output(arrival.source, it)
            })?;
        }
        Ok(arrivals.endings())
    }

    fn receiver(&self) -> io::Result<Receiver<C>> {
        let mut receiver = Receiver::new(self.parameters.clone(), self.settings);
        if let Some(list) = &self.revocations {
            receiver.set_revocations(list.clone()).map_err(io::Error::other)?;
        }
        Ok(receiver)
    }

    fn judge(
        &self,
        receiver: &mut Receiver<C>,
        input: &Input,
        frames: &Frames,
        rng: Rng,
        mut output: impl FnMut(&mut [RingRecord]) -> io::Result<()>,
    ) -> io::Result<()> {
        let timed: Vec<_> = frames.iter().map(|frame| (input.now(&frame), frame)).collect();
        for batch in timed.chunks(BATCH) {
            let incoming = batch.iter().filter_map(|(now, frame)| {
                let Body::Ring(bytes) = frame.body else { return None };
                Some(Incoming {
                    bytes,
                    now: *now,
                    channel: input.channel.unwrap_or(frame.interface),
                })
            });
            let mut reports = receiver.verify(&incoming.collect::<Vec<_>>(), rng).into_iter();
            let record = |(now, frame): &(Option<u64>, Frame)| {
                let report = matches!(frame.body, Body::Ring(_)).then(|| reports.next()).flatten();
                self.record(input.name, frame, now.is_some(), report)
            };
            output(&mut batch.iter().map(record).collect::<Vec<_>>())?;
        }
        Ok(())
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
