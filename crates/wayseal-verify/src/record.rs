//! What became of one frame, and the one definition of its row.

use std::fmt;
use std::time::Instant;

use wayseal::payload::{self, Contents};
use wayseal::wire::{Content, Spdu};
use wayseal::{Claims, Message, Report, SignatureStatus, Time, Verdict, Warning, Warnings};
use wayseal_capture::{Address, Body, Frames, Skipped};

use crate::Clock;
use crate::findings::{self, Finding, Findings};
use crate::rows::{Column, Row, RowFormat, Style, Value};
use crate::tally::{Grade, Judged};
use crate::text::psid_label;

/// What became of one frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The name of its input, if it came from one.
    pub file: Option<&'a str>,
    /// From 1, as Wireshark numbers frames.
    pub item: u64,
    /// When it was captured, if the input says.
    pub captured: Option<Time>,
    /// The MAC or UDP address that it came from, if the input says.
    pub source: Option<Address>,
    /// The number of its interface, as Wireshark shows it.
    pub interface: Option<u32>,
    /// When the first frame of its batch reached this process.
    pub arrived: Option<Instant>,
    /// The time that freshness was judged by.
    pub now: Option<Time>,
    /// The frame's SPDU and any padding, or nothing.
    pub spdu: &'a [u8],
    /// The whole datagram, if it came from a socket, and otherwise the same as `spdu`.
    pub received: &'a [u8],
    /// The receiver's report, or why the frame had no SPDU. The receiver knows nothing of copies.
    pub report: Result<Report<'a>, Skipped>,
    /// What its payload says, signed or not, if that is a known message.
    pub contents: Option<Contents>,
    /// Every check that it fails, whichever decided its verdict.
    pub findings: Findings,
    is_copy: bool,
}

impl<'a> Record<'a> {
    /// The record of a message that was handed to a receiver directly.
    pub fn of_message(item: u64, message: &Message<'a>, report: Report<'a>) -> Self {
        let spdu = message.bytes;
        let now = message.now;
        let mut record = Self {
            file: None,
            item,
            captured: None,
            source: None,
            interface: None,
            arrived: None,
            now,
            spdu,
            received: spdu,
            report: Ok(report),
            contents: None,
            findings: Findings::default(),
            is_copy: false,
        };
        record.look_inside();
        record
    }

    /// The record of a frame before the receiver has seen it. One without an SPDU is then complete.
    #[inline]
    pub(crate) fn unverified(
        names: &'a [String],
        clock: Clock,
        frames: &'a Frames,
        position: usize,
    ) -> Self {
        let frame = frames.at(position);
        let spdu = if let Body::Spdu { bytes, .. } = frame.body { Some(bytes) } else { None };
        // Changing the record after it is made would have all its bytes copied, the unused ones too.
        let contents = spdu.map_or_else(|| payload::read(frame.unsigned), |_| None);
        Self {
            file: names.get(frame.part as usize).or(names.first()).map(String::as_str),
            item: frame.item,
            captured: frame.time,
            source: frame.source,
            interface: Some(frame.interface_number()),
            arrived: frames.arrived,
            now: clock.now(frame.time),
            spdu: spdu.unwrap_or_default(),
            received: frames.datagram(position).or(spdu).unwrap_or_default(),
            report: Err(why_unverified(frame.body)),
            contents,
            findings: contents.map(|it| findings::of_frame(None, Some(&it))).unwrap_or_default(),
            is_copy: false,
        }
    }

    /// Takes back what the receiver held against a message for having seen it.
    pub(crate) fn mark_as_copy(&mut self) {
        self.is_copy = true;
        self.findings.remove(Finding::Replay);
        self.findings.remove(Finding::Stale);
    }

    /// Reads the payload of its SPDU, and makes the checks that need no other frame.
    pub(crate) fn look_inside(&mut self) {
        self.contents = match self.claims() {
            Some(claims) => claims.contents(),
            None => match Spdu::parse(self.spdu).map(|spdu| spdu.content) {
                Ok(Content::Unsecured(data)) => payload::read(data),
                _ => None,
            },
        };
        self.findings = findings::of_frame(self.report.as_ref().ok(), self.contents.as_ref());
    }

    /// How to write records as rows.
    pub fn format(style: Style, with_payload: bool) -> RowFormat {
        let columns = [
            Column::new("item", 7).aligned_right(),
            Column::new("verdict", 16),
            Column::new("signature", 9),
            Column::new("type", 6),
            Column::new("signer", 16),
            Column::new("time", 27),
            Column::new("position", 22),
            Column::new("reason_and_warnings", 0),
        ];
        RowFormat::new(style, columns).with_payload(with_payload).with_titles()
    }

    /// The frame's verdict.
    pub fn verdict(&self) -> Verdict {
        match &self.report {
            _ if self.is_copy => Verdict::Copy,
            Ok(report) => report.verdict(),
            Err(skipped) => skipped.verdict(),
        }
    }

    /// Why the verdict is not `valid`.
    pub fn reason(&self) -> Option<impl fmt::Display + use<'_, 'a>> {
        (self.verdict() != Verdict::Valid).then_some(fmt::from_fn(|f| match &self.report {
            _ if self.is_copy => f.write_str("another unit has delivered the same message"),
            Ok(report) => report.verified().err().map_or(Ok(()), |it| fmt::Display::fmt(&it, f)),
            Err(skipped) => fmt::Display::fmt(skipped, f),
        }))
    }

    /// See [`Report::signature`].
    pub fn signature(&self) -> SignatureStatus {
        self.report.as_ref().map_or(SignatureStatus::Unchecked, Report::signature)
    }

    /// See [`Report::warnings`].
    pub fn warnings(&self) -> Warnings {
        self.report.as_ref().map(Report::warnings).unwrap_or_default()
    }

    /// See [`Report::claims`].
    pub fn claims(&self) -> Option<&Claims<'a>> {
        self.report.as_ref().ok()?.claims()
    }

    /// The latitude and the longitude in its payload.
    pub fn position(&self) -> Option<(f64, f64)> {
        Some(self.contents?.position?.degrees())
    }

    /// Where it belongs on a map: at the position in its payload, or else at that in its header.
    pub fn place(&self) -> Option<(f64, f64)> {
        self.position().or_else(|| self.claims()?.location?.position.degrees())
    }

    /// The receiver's clock less the generation time, in seconds. A forgery has none.
    pub fn clock_offset(&self) -> Option<f64> {
        let time = self.claims()?.time.filter(|_| self.signature() != SignatureStatus::Invalid)?;
        Some(self.now?.since(time).as_secs_f64() - time.since(self.now?).as_secs_f64())
    }

    /// The name of its message or, if that is unknown, of its PSID. The error is a PSID without one.
    pub(crate) fn label(&self) -> Option<Result<&'static str, u32>> {
        let by_psid = || self.claims().map(|it| wayseal::psid::name(it.psid).ok_or(it.psid));
        self.contents.map(|it| Ok(it.kind.name())).or_else(by_psid)
    }

    /// The verdict, the findings and the reason on one line, as a capture's comment holds them.
    pub fn comment(&self) -> String {
        let names: Vec<_> = self.findings.iter().map(|it| it.name()).collect();
        let findings = (!names.is_empty()).then(|| format!("; findings: {}", names.join(" ")));
        let reason = self.reason().map(|reason| format!("; reason: {reason}"));
        format!(
            "wayseal: {}{}{}",
            self.verdict(),
            findings.unwrap_or_default(),
            reason.unwrap_or_default()
        )
    }
}

/// What a frame's record says unless the receiver gives it a report.
fn why_unverified(body: Body) -> Skipped {
    match body {
        Body::Skipped(skipped) => skipped,
        Body::Certificate(_) => Skipped::new(Verdict::Unsigned, "a certificate, not a message"),
        Body::Ring(_) => Skipped::new(
            Verdict::Unsigned,
            "a WSM without an SPDU; `wayseal ring verify` checks ring signatures",
        ),
        _ => Skipped::new(Verdict::Unsupported, "not verified"),
    }
}

// A field added here appears in JSON, CSV and Python. Their names and order are promised to users.
crate::fields! {
    Record<'_>, |record| {
        item: record.item,
        verdict: record.verdict().name(),
        signature: record.signature().name(),
        file: record.file.map(Value::Text),
        signer: record.claims().and_then(|it| it.signer.as_ref()).map(|id| Value::Hex(&id.0)),
        psid: record.claims().map(|it| u64::from(it.psid)),
        ssp: record.claims().and_then(|it| it.ssp()).map(|ssp| Value::Bits(ssp.bytes())),
        time: record.claims().and_then(|it| it.time),
        location: record.claims().and_then(|it| it.location?.position.degrees()).map(Value::Location),
        reason: record.reason().as_ref().map(Value::own),
        warnings: Value::Names(&|visit| record.warnings().iter().for_each(|it| visit(it.name()))),
        payload: record.claims().and_then(|it| it.payload.data()).map(Value::Hex),
        received: record.captured,
        source: record.source.map(Value::Address),
        interface: record.interface.map(u64::from),
        issuer: record.claims().and_then(|it| it.issuer.as_ref()).map(|id| Value::Hex(&id.0)),
        message: record.contents.map(|it| it.kind.name()),
        station: record.contents.and_then(|it| it.station).map(u64::from),
        latitude: record.contents.and_then(|it| it.position).map(|it| Value::Decimal(it.latitude, 7)),
        longitude: record.contents.and_then(|it| it.position).map(|it| Value::Decimal(it.longitude, 7)),
        speed: record.contents.and_then(|it| it.speed).map(|it| Value::Decimal(it.into(), 2)),
        // An eightieth of a degree is 0.0125.
        heading: record.contents.and_then(|it| it.heading).map(|it| Value::Decimal(125 * i32::from(it), 4)),
        findings: Value::Names(&|visit| record.findings.iter().for_each(|it| visit(it.name()))),
    }

    fn point(&self) -> Option<(f64, f64)> {
        self.place()
    }

    fn cell(&self, column: &str, with_payload: bool) -> String {
        match column {
            "type" => self.label().map_or_else(String::new, |it| it.map_or_else(psid_label, Into::into)),
            "position" => self.place().map_or_else(String::new, |(north, east)| format!("{north:.5}, {east:.5}")),
            "reason_and_warnings" => self.notes(with_payload),
            _ => self.field_text(column),
        }
    }
}

impl Record<'_> {
    fn notes(&self, with_payload: bool) -> String {
        let reason = self.reason().map(|it| it.to_string());
        let has_warnings = !self.warnings().is_empty();
        let warnings = has_warnings.then(|| format!("[{}]", self.field_text("warnings")));
        let payload = self.claims().and_then(|it| it.payload.data()).filter(|_| with_payload);
        let beyond_verdict = self.findings.iter().map(|it| it.name());
        let others: Vec<_> = beyond_verdict.filter(|&it| it != self.verdict().name()).collect();
        let findings = (!others.is_empty()).then(|| format!("(found: {})", others.join(" ")));
        let notes = [reason, findings, warnings, payload.map(hex::encode)];
        notes.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl Judged for Record<'_> {
    type Verdict = Verdict;

    fn verdict(&self) -> Verdict {
        Record::verdict(self)
    }

    fn grade(&self) -> Grade {
        let verdict = Record::verdict(self);
        Grade::of(verdict == Verdict::Valid, verdict.is_failure())
    }

    fn warnings(&self) -> impl Iterator<Item = Warning> {
        Record::warnings(self).iter()
    }
}
