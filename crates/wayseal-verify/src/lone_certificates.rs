//! Certificates that are frames of their own, as in a log. The receiver never sees those.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use wayseal::HashedId8;
use wayseal::wire::Certificate;
use wayseal_capture::{Body, Frames};

#[derive(Default)]
pub(crate) struct LoneCertificates {
    /// By their id and the number of their frame.
    bytes: BTreeMap<(HashedId8, u64), Box<[u8]>>,
    oldest_first: VecDeque<(HashedId8, u64)>,
}

impl LoneCertificates {
    /// `start` is the number of the first frame.
    pub(crate) fn add_from(&mut self, frames: &Frames, start: u64) {
        for (number, frame) in (start..).zip(frames.iter()) {
            if let Body::Certificate(bytes) = frame.body
                && let Ok(certificate) = Certificate::parse(bytes)
            {
                let key = (certificate.id(), number);
                self.bytes.insert(key, certificate.as_bytes().into());
                self.oldest_first.push_back(key);
            }
        }
    }

    pub(crate) fn forget_before(&mut self, number: u64) {
        while let Some(key) = self.oldest_first.pop_front_if(|oldest| oldest.1 < number) {
            self.bytes.remove(&key);
        }
    }

    /// The certificate `id`, if one of the frames `numbers` is that.
    pub(crate) fn find(&self, id: HashedId8, numbers: Range<u64>) -> Option<&[u8]> {
        self.bytes.range((id, numbers.start)..(id, numbers.end)).next().map(|(_, bytes)| &**bytes)
    }
}
