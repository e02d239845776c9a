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
    pub(crate) fn add_from(&mut self, frames: &Frames) {
        for frame in frames.iter() {
            if let Body::Certificate(bytes) = frame.body
                && let Ok(certificate) = Certificate::parse(bytes)
            {
                let key = (certificate.id(), frame.item);
                self.bytes.insert(key, certificate.as_bytes().into());
                self.oldest_first.push_back(key);
            }
        }
    }

    pub(crate) fn forget_before(&mut self, item: u64) {
        while let Some(key) = self.oldest_first.pop_front_if(|oldest| oldest.1 < item) {
            self.bytes.remove(&key);
        }
    }

    /// The certificate `id`, if one of the frames `items` is that.
    pub(crate) fn find(&self, id: HashedId8, items: Range<u64>) -> Option<&[u8]> {
        self.bytes.range((id, items.start)..(id, items.end)).next().map(|(_, bytes)| &**bytes)
    }
}
