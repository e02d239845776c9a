//! What became of one frame that may hold a ring-signed message.

use wayseal::{SignatureStatus, Warning};
use wayseal_pairing::Verdict;
use wayseal_pairing::ring::Claims;
use wayseal_verify::{Column, Grade, Judged, RowFormat, Style, Value, fields, text};

use crate::grade::grade_of;

/// What became of one frame. Only the verdict `valid` vouches for its claims.
#[non_exhaustive]
pub struct RingRecord<'a> {
    /// The name of its input.
    pub file: &'a str,
    /// From 1, as Wireshark numbers frames.
    pub item: u64,
    /// The frame's verdict.
    pub verdict: Verdict,
    /// Why that is not `valid`.
    pub reason: Option<String>,
    /// What the message says, if it can be read.
    pub claims: Option<Claims<'a>>,
    /// The checks that were left out.
    pub warnings: Vec<Warning>,
}

fields! {
    RingRecord<'_>, |record| {
        item: record.item,
        verdict: record.verdict.name(),
        signature: record.signature().name(),
        file: Value::Text(record.file),
        profile: record.claims.map(|it| it.profile.to_string()).as_deref().map(Value::Text),
        ring_size: record.claims.map(|it| it.ring.len() as u64),
        ring: record.claims.map(|it| Value::Words(it.ring.iter().map(|pid| hex::encode(pid).into()).collect())),
        time: record.claims.map(|it| text::utc(it.time)).as_deref().map(Value::Text),
        reason: record.reason.as_deref().map(Value::Text),
        warnings: Value::Words(record.warnings().map(|it| it.name().into()).collect()),
        payload: record.claims.map(|it| Value::Hex(it.payload)),
    }
}

impl RingRecord<'_> {
    /// How to write these records as rows.
    pub fn format(style: Style, with_payload: bool) -> RowFormat {
        let widths = [
            ("item", 7),
            ("verdict", 16),
            ("signature", 9),
            ("ring_size", 9),
            ("time", 27),
            ("reason", 0),
            ("warnings", 0),
        ];
        let widths = widths.into_iter().chain(with_payload.then_some(("payload", 0)));
        RowFormat::new(style, widths.map(|(name, width)| Column::new(name, width)))
            .with_payload(with_payload)
    }

    /// Whether some member of the ring signed it, whatever else is wrong.
    pub fn signature(&self) -> SignatureStatus {
        match self.verdict {
            _ if self.claims.is_none() => SignatureStatus::Unchecked,
            Verdict::BadSignature => SignatureStatus::Invalid,
            _ => SignatureStatus::Valid,
        }
    }
}

impl Judged for RingRecord<'_> {
    type Verdict = Verdict;

    fn verdict(&self) -> Verdict {
        self.verdict
    }

    fn grade(&self) -> Grade {
        grade_of(self.verdict)
    }

    fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.warnings.iter().copied()
    }
}
