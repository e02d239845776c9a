//! What was heard from one sender, and its row.

use std::fmt;

use wayseal::wire::{Certificate, Validity};
use wayseal::{HashedId8, SignatureStatus, Time, Verdict};
use wayseal_capture::Address;

use super::sample::Sample;
use crate::counts::Counts;
use crate::describe::name;
use crate::findings::Finding;
use crate::summary::clocks::{WRONG_CLOCK, is_periodic};
use crate::text::{psid_label, rounded_span};
use crate::{Column, Record, RowFormat, Style, Value};

/// What tells one sender from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SenderId {
    /// The certificate that its messages name.
    Certificate(HashedId8),
    /// The ID in its unsigned messages.
    Station(u32),
    /// The address of its unsigned messages, if they have no ID.
    Address(Address),
}

impl SenderId {
    /// `None` for a frame that is no message, or that nothing ties to a sender.
    pub fn of(record: &Record) -> Option<Self> {
        let signer = record.claims().and_then(|it| it.signer).map(Self::Certificate);
        let station = || record.contents?.station.map(Self::Station);
        let address =
            || record.source.filter(|_| record.verdict() == Verdict::Unsigned).map(Self::Address);
        signer.or_else(station).or_else(address)
    }

    /// Its certificate, if it has one.
    pub fn certificate(&self) -> Option<&HashedId8> {
        if let Self::Certificate(id) = self { Some(id) } else { None }
    }
}

impl fmt::Display for SenderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Certificate(id) => id.fmt(f),
            Self::Station(id) => write!(f, "station {id}"),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// What a sender's certificate says. Only a valid message vouches for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CertificateFacts {
    /// The name that it gives itself.
    pub name: Option<String>,
    /// When it may be used.
    pub validity: Validity,
}

impl CertificateFacts {
    pub(super) fn of(certificate: &Certificate) -> Self {
        Self { name: name(certificate), validity: certificate.validity() }
    }
}

/// What was heard from one sender. A message whose signature fails is counted, and tells nothing else.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SenderActivity {
    /// Who it is.
    pub id: SenderId,
    /// The messages that name it.
    pub messages: u64,
    /// Those of them that failed.
    pub failed: u64,
    /// Its first and last message: by arrival if known, since its own clock may jump.
    pub in_use: Option<(Time, Time)>,
    /// The issuer that its certificate names.
    pub issuer: Option<HashedId8>,
    /// Its certificate, if that was heard or given.
    pub certificate: Option<CertificateFacts>,
    /// The ID in its last message that had one.
    pub station: Option<u32>,
    /// The address of its last message that had one.
    pub source: Option<Address>,
    /// The latitude and the longitude of its last message that had a place.
    pub place: Option<(f64, f64)>,
    /// The position of its first frame in the run.
    pub(super) rank: usize,
    labels: Vec<Result<&'static str, u32>>,
    verdicts: Counts<Verdict>,
    findings: Counts<Finding>,
    offsets: Sample<f64, 15>,
    has_periodic: bool,
}

/// Kinds of message past this many are not named.
const MAX_LABELS: usize = 8;

impl SenderActivity {
    pub(super) fn new(id: SenderId, rank: usize) -> Self {
        Self {
            id,
            messages: 0,
            failed: 0,
            in_use: None,
            issuer: None,
            certificate: None,
            station: None,
            source: None,
            place: None,
            rank,
            labels: Vec::new(),
            verdicts: Counts::default(),
            findings: Counts::default(),
            offsets: Sample::default(),
            has_periodic: false,
        }
    }

    pub(super) fn add(&mut self, record: &Record) {
        let claims = record.claims();
        self.messages += 1;
        self.failed += u64::from(record.verdict().is_failure());
        self.verdicts.add(record.verdict());
        self.issuer = self.issuer.or(claims.and_then(|it| it.issuer));
        if record.signature() == SignatureStatus::Invalid {
            return;
        }
        record.findings.iter().for_each(|finding| self.findings.add(finding));
        if let Some(time) = record.captured.or(claims.and_then(|it| it.time)) {
            let (first, last) = self.in_use.unwrap_or((time, time));
            self.in_use = Some((first.min(time), last.max(time)));
        }
        let is_new = |label: &_| self.labels.len() < MAX_LABELS && !self.labels.contains(label);
        self.labels.extend(record.label().filter(is_new));
        self.station = record.contents.and_then(|it| it.station).or(self.station);
        self.source = record.source.or(self.source);
        self.place = record.place().or(self.place);
        // A message that is sent again for hours is old by design, so periodic ones take its place.
        if is_periodic(record) && !std::mem::replace(&mut self.has_periodic, true) {
            self.offsets = Sample::default();
        }
        if let Some(offset) =
            record.clock_offset().filter(|_| is_periodic(record) == self.has_periodic)
        {
            self.offsets.add(offset);
        }
    }

    /// The names of the kinds of message that it sent.
    pub fn kinds(&self) -> impl Iterator<Item = String> {
        self.labels.iter().map(|it| it.map_or_else(psid_label, Into::into))
    }

    /// Each verdict and its count, the commonest first.
    pub fn verdicts(&self) -> Vec<(Verdict, u64)> {
        self.verdicts.most_first()
    }

    /// Each finding and its count, the commonest first.
    pub fn findings(&self) -> Vec<(Finding, u64)> {
        self.findings.most_first()
    }

    /// Its commonest failure or, if it has none, its commonest verdict.
    pub fn verdict(&self) -> Option<Verdict> {
        let all = self.verdicts();
        all.iter().find(|(verdict, _)| verdict.is_failure()).or(all.first()).map(|it| it.0)
    }

    /// The seconds from its first message to its last.
    pub fn lifetime(&self) -> Option<f64> {
        self.in_use.map(|(first, last)| last.since(first).as_secs_f64())
    }

    /// The receiver's clock less the generation time, in seconds: the median of an even sample.
    pub fn clock_offset(&self) -> Option<f64> {
        let mut offsets = self.offsets.values().to_vec();
        offsets.sort_by(f64::total_cmp);
        offsets.get(offsets.len() / 2).map(|it| (it * 1e6).round() / 1e6)
    }

    /// The same, if it is too large to be a delay.
    pub fn clock_error(&self) -> Option<f64> {
        self.clock_offset().filter(|it| self.has_periodic && it.abs() > WRONG_CLOCK)
    }

    /// How to write senders as rows.
    pub fn format(style: Style) -> RowFormat {
        let columns = [
            Column::new("sender", 18),
            Column::new("type", 8),
            Column::new("station", 10).aligned_right(),
            Column::new("messages", 8).aligned_right(),
            Column::new("valid", 8).aligned_right(),
            Column::new("verdict", 16),
            Column::new("clock_offset", 12).aligned_right(),
            Column::new("findings", 0),
        ];
        RowFormat::new(style, columns)
    }
}

crate::fields! {
    SenderActivity, |sender| {
        signer: sender.id.certificate().map(|id| Value::Hex(&id.0)),
        issuer: sender.issuer.as_ref().map(|id| Value::Hex(&id.0)),
        name: sender.certificate.as_ref().and_then(|it| it.name.as_deref()).map(Value::Text),
        source: sender.source.map(Value::Address),
        station: sender.station.map(u64::from),
        types: Value::Words(sender.kinds().map(|it| it.replace(' ', "_").into()).collect()),
        messages: sender.messages,
        valid: sender.verdicts.get(Verdict::Valid),
        failed: sender.failed,
        verdict: sender.verdict().map(Verdict::name),
        first: sender.in_use.map(|(first, _)| first),
        last: sender.in_use.map(|(_, last)| last),
        clock_offset: sender.clock_offset(),
        valid_from: sender.certificate.as_ref().map(|it| it.validity.start),
        valid_until: sender.certificate.as_ref().map(|it| it.validity.end),
        latitude: sender.place.map(|(latitude, _)| latitude),
        longitude: sender.place.map(|(_, longitude)| longitude),
        findings: Value::Words(sender.findings().iter().map(|it| it.0.name().into()).collect()),
    }

    fn point(&self) -> Option<(f64, f64)> {
        self.place
    }

    fn cell(&self, column: &str, _with_payload: bool) -> String {
        match column {
            "sender" => self.id.to_string(),
            "type" => self.field_text("types"),
            "clock_offset" => self.clock_offset().map_or_else(String::new, rounded_span),
            _ => self.field_text(column),
        }
    }
}
