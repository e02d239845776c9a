//! What became of one line of a CAN log.

use wayseal::SignatureStatus;
use wayseal_capture::can::{Entry, Frame, format_id};
use wayseal_pairing::can::{Accepted, payload_capacity};
use wayseal_pairing::{Curve, Verdict};
use wayseal_verify::{Column, Grade, Judged, RowFormat, Style, Value, fields};

use crate::grade::grade_of;

/// A verdict other than `valid`, and its reason.
pub(super) type Refusal = (Verdict, String);

/// What became of one frame.
#[non_exhaustive]
pub struct CanRecord<'a> {
    /// The name of its log.
    pub file: &'a str,
    /// The line of the log.
    pub entry: &'a Entry,
    /// The counter and the payload of a valid frame, or else the verdict and its reason.
    pub result: Result<Accepted<'a>, Refusal>,
}

fields! {
    CanRecord<'_>, |record| {
        item: record.entry.item,
        verdict: record.verdict().name(),
        signature: record.signature().name(),
        file: Value::Text(record.file),
        time: record.frame().map(|it| it.time.as_micros() as f64 / 1e6),
        bus: record.frame().map(|it| Value::Text(&it.bus)),
        id: record.frame().map(|it| format_id(it.id)).as_deref().map(Value::Text),
        counter: record.result.as_ref().ok().map(|it| it.counter),
        reason: record.result.as_ref().err().map(|(_, reason)| Value::Text(reason)),
        payload: record.result.as_ref().ok().map(|it| Value::Hex(it.payload)),
    }
}

impl CanRecord<'_> {
    /// How to write these records as rows. Only a table can leave the payload out.
    pub fn format<C: Curve>(style: Style, with_payload: bool) -> RowFormat {
        let payload = with_payload.then_some(("payload", 2 * payload_capacity::<C>()));
        let widths = [("item", 7), ("verdict", 13), ("bus", 6), ("id", 8), ("counter", 10)];
        let widths = widths.into_iter().chain(payload).chain([("reason", 0)]);
        RowFormat::new(style, widths.map(|(name, width)| Column::new(name, width)))
    }

    fn frame(&self) -> Option<&Frame> {
        self.entry.frame.as_ref().ok()
    }

    /// Whether the frame's signature verifies, even if it is not new.
    pub fn signature(&self) -> SignatureStatus {
        match self.verdict() {
            Verdict::Valid | Verdict::Replay => SignatureStatus::Valid,
            Verdict::BadSignature => SignatureStatus::Invalid,
            _ => SignatureStatus::Unchecked,
        }
    }
}

impl Judged for CanRecord<'_> {
    type Verdict = Verdict;

    fn verdict(&self) -> Verdict {
        self.result.as_ref().map_or_else(|(verdict, _)| *verdict, |_| Verdict::Valid)
    }

    fn grade(&self) -> Grade {
        grade_of(self.verdict())
    }
}
