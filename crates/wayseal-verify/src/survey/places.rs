//! Where senders went, and where frames failed.

use std::collections::HashMap;

use wayseal::payload::MessageType;
use wayseal::{SignatureStatus, Verdict};

use super::activity::SenderId;
use super::sample::Sample;
use crate::Record;

const MAX_TRACKS: usize = 300;

/// The way of one sender.
#[derive(Clone, Debug)]
pub struct Track {
    /// Whose it is.
    pub sender: SenderId,
    /// Whether any of its messages was valid.
    pub is_vouched_for: bool,
    earlier: Sample<(f64, f64), 48>,
    last: (f64, f64),
}

impl Track {
    /// An even sample of its latitudes and longitudes, from the first to the last.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.earlier.values().iter().copied().chain([self.last])
    }
}

/// A frame that has a finding, or that failed for another reason than a missing certificate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mark {
    /// Its latitude and longitude.
    pub place: (f64, f64),
    /// Its number in its input.
    pub item: u64,
    /// The name of its verdict or of its first finding.
    pub fault: &'static str,
}

/// The tracks of the first 300 senders that have a place, and a sample of the faults.
#[derive(Default)]
pub struct Places {
    tracks: Vec<Track>,
    by_sender: HashMap<SenderId, usize>,
    has_more: bool,
    marks: Sample<Mark, 400>,
}

impl Places {
    pub(super) fn add(&mut self, record: &Record) {
        let Some(place) = record.place() else { return };
        let verdict = record.verdict();
        let is_fault = verdict.is_failure()
            && !matches!(verdict, Verdict::UnknownIssuer | Verdict::UnknownSigner);
        let fault =
            is_fault.then(|| verdict.name()).or(record.findings.iter().next().map(|it| it.name()));
        if let Some(fault) = fault {
            self.marks.add(Mark { place, item: record.item, fault });
        }
        let is_forged = record.signature() == SignatureStatus::Invalid;
        let Some(sender) = SenderId::of(record).filter(|_| !is_forged) else { return };
        // The places of a unit's events make no track.
        let is_event = record.contents.is_some_and(|it| it.kind == MessageType::Denm);
        let in_header = || record.claims()?.location?.position.degrees();
        let Some(place) = (if is_event { in_header() } else { Some(place) }) else { return };
        let is_valid = verdict == Verdict::Valid;
        if let Some(track) = self.by_sender.get(&sender).map(|&it| &mut self.tracks[it]) {
            track.earlier.add(std::mem::replace(&mut track.last, place));
            track.is_vouched_for |= is_valid;
        } else if self.tracks.len() < MAX_TRACKS {
            self.by_sender.insert(sender, self.tracks.len());
            self.tracks.push(Track {
                sender,
                is_vouched_for: is_valid,
                earlier: Sample::default(),
                last: place,
            });
        } else {
            self.has_more = true;
        }
    }

    /// In the order in which they began.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// Whether further senders have no track.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// At most 400, evenly spread over the run.
    pub fn marks(&self) -> &[Mark] {
        self.marks.values()
    }
}
