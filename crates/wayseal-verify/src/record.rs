//! What became of one frame, and the one definition of its row.

use std::fmt;

use wayseal::{Claims, Message, Report, SignatureStatus, Time, Verdict, Warning, Warnings};
use wayseal_capture::Skipped;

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
    /// The time that freshness was judged by.
    pub now: Option<Time>,
    /// The frame's SPDU and any padding, or nothing.
    pub spdu: &'a [u8],
    /// The whole datagram, if it came from a socket, and otherwise the same as `spdu`.
    pub received: &'a [u8],
    /// The receiver's report, or why the frame had no SPDU.
    pub report: Result<Report<'a>, Skipped>,
}

impl<'a> Record<'a> {
    /// The record of a message that was handed to a receiver directly.
    pub fn of_message(item: u64, message: &Message<'a>, report: Report<'a>) -> Self {
        let spdu = message.bytes;
        let now = message.now;
        Self { file: None, item, captured: None, now, spdu, received: spdu, report: Ok(report) }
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
            Column::new("reason_and_warnings", 0),
        ];
        RowFormat::new(style, columns).with_payload(with_payload).with_titles()
    }

    /// The frame's verdict.
    pub fn verdict(&self) -> Verdict {
        self.report.as_ref().map_or_else(Skipped::verdict, Report::verdict)
    }

    /// Why the verdict is not `valid`.
    pub fn reason(&self) -> Option<impl fmt::Display + use<'_, 'a>> {
        let reason = self.report.as_ref().map(|report| report.verified().err()).transpose()?;
        Some(fmt::from_fn(move |f| match reason {
            Ok(reason) => fmt::Display::fmt(&reason, f),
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
        ssp: record.claims().and_then(|it| it.ssp()).map(|ssp| Value::Hex(ssp.bytes())),
        time: record.claims().and_then(|it| it.time.as_ref()).map(Value::own),
        location: record.claims().and_then(|it| it.location?.position.degrees()).map(Value::Location),
        reason: record.reason().as_ref().map(Value::own),
        warnings: Value::Words(record.warnings().iter().map(|it| it.name().into()).collect()),
        payload: record.claims().and_then(|it| it.payload.data()).map(Value::Hex),
    }

    fn cell(&self, column: &str, with_payload: bool) -> String {
        match column {
            "type" => self.claims().map_or_else(String::new, |it| psid_label(it.psid)),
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
        let notes = [reason, warnings, payload.map(hex::encode)];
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
