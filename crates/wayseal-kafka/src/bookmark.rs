//! How far a partition has been dealt with, and from where a successor must read it again.
//!
//! The second is committed as the text of the offset, so that a successor needs neither the
//! broker's timestamps nor any other store.

use std::collections::VecDeque;
use std::time::Duration;

use wayseal::{Policy, Repeat, Time};

/// It is followed by an offset. Later versions may add words.
const NOTE: &str = "wayseal 1 rebuild-from ";
/// A quiet partition is read back further than time asks for, as one process would remember more.
const LEAST_RECORDS: i64 = 65_536;
/// For a clock that stands still.
const MOST_RECORDS: i64 = 1 << 24;
/// For an offset that another tool has set.
const RECORDS_WITHOUT_NOTE: i64 = 1 << 20;
const MARK_INTERVAL: i64 = 1024;
/// A receiver may let go of a certificate that has been silent for this long.
const CERTIFICATE_LIFE: Duration = Duration::from_secs(60);
/// For records that are out of order.
const MARGIN: Duration = Duration::from_secs(10);

/// How much earlier traffic can bear on a verdict.
pub(crate) fn memory_of(policy: &Policy) -> Duration {
    let refusing = policy.rules().filter(|it| it.repeat == Repeat::Replay || policy.strict);
    let windows = refusing.map(|it| it.past.saturating_add(it.future));
    windows.fold(CERTIFICATE_LIFE, Duration::max).saturating_add(MARGIN)
}

/// An offset, and the earliest time since the mark before it. A date far ahead thus moves nothing.
type Mark = (i64, Option<Time>);

#[derive(Default)]
pub(crate) struct Bookmark {
    /// The first offset that this process has not verified, once it is known where to start.
    judged: Option<i64>,
    /// The first offset that has no row.
    without_row: i64,
    /// The first is where a successor starts.
    marks: VecDeque<Mark>,
    earliest: Option<Time>,
}

impl Bookmark {
    /// Takes in the group's offset and its text. Returns where to read from, unless it is the start.
    pub(crate) fn resume(&mut self, committed: Option<(i64, String)>) -> Option<i64> {
        let Some((offset, note)) = committed else { return self.judged };
        let noted = note.strip_prefix(NOTE).and_then(|it| it.split(' ').next()?.parse().ok());
        let start: i64 = noted.unwrap_or(offset - RECORDS_WITHOUT_NOTE).min(offset).max(0);
        // What this process has verified is in its histories, and would come back as replays.
        if self.judged.is_none_or(|judged| judged < start) {
            *self = Self { judged: Some(start), marks: [(start, None)].into(), ..Self::default() };
        }
        self.without_row = self.without_row.max(offset);
        self.judged
    }

    /// Notes a record that has been verified. Returns whether it needs a row, or was only read again.
    pub(crate) fn pass(&mut self, offset: i64, time: Option<Time>, memory: Duration) -> bool {
        // The topic was deleted and made again.
        if self.judged.is_some_and(|judged| offset < judged) {
            *self = Self::default();
        }
        self.judged = Some(offset + 1);
        self.earliest = self.earliest.into_iter().chain(time).min();
        if self.marks.back().is_none_or(|&(last, _)| offset - last >= MARK_INTERVAL) {
            self.mark(offset, memory);
        }
        let needs_row = offset >= self.without_row;
        self.without_row = self.without_row.max(offset + 1);
        needs_row
    }

    fn mark(&mut self, offset: i64, memory: Duration) {
        let now = self.earliest.take();
        self.marks.push_back((offset, now));
        let is_far_enough = |&(mark, then): &Mark| {
            let is_old = then.is_none_or(|then| now.is_some_and(|now| now.since(then) >= memory));
            offset - mark >= if is_old { LEAST_RECORDS } else { MOST_RECORDS }
        };
        // The time of the third mark is that of the records which start at the second.
        while self.marks.get(2).is_some_and(is_far_enough) {
            self.marks.pop_front();
        }
    }

    pub(crate) fn judged(&self) -> Option<i64> {
        self.judged
    }

    pub(crate) fn without_row(&self) -> i64 {
        self.without_row
    }

    /// The offset to commit once all rows so far are stored, and its text.
    pub(crate) fn to_commit(&self) -> Option<(i64, String)> {
        self.marks.front().map(|(start, _)| (self.without_row, format!("{NOTE}{start}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MEMORY: Duration = Duration::from_secs(70);

    /// The offset from which a successor reads, after `count` records at `rate` a second.
    fn start_after(count: i64, rate: i64) -> i64 {
        let mut bookmark = Bookmark::default();
        for offset in 0..count {
            let seconds = if offset % 5000 == 0 { u32::MAX } else { (offset / rate) as u32 };
            assert!(bookmark.pass(offset, Some(Time::from_time32(seconds)), MEMORY));
        }
        assert!(bookmark.marks.len() < 200);
        Bookmark::default().resume(bookmark.to_commit()).unwrap()
    }

    #[test]
    fn a_successor_reads_back_for_a_time_and_for_a_count_whichever_is_more() {
        assert_eq!(start_after(60_000, 10), 0);
        assert!((130_000..=200_000 - LEAST_RECORDS).contains(&start_after(200_000, 10)));
        assert!((155_000..=160_000).contains(&start_after(300_000, 2000)));
    }

    #[test]
    fn what_has_a_row_gets_no_second_one() {
        let mut bookmark = Bookmark::default();
        assert_eq!(bookmark.resume(Some((5, "wayseal 1 rebuild-from 3".into()))), Some(3));
        assert_eq!(bookmark.to_commit(), Some((5, "wayseal 1 rebuild-from 3".into())));
        assert_eq!([3, 4, 5].map(|it| bookmark.pass(it, None, MEMORY)), [false, false, true]);
        // The commit was lost, and then another member went on.
        assert_eq!(bookmark.resume(Some((5, "wayseal 1 rebuild-from 3".into()))), Some(6));
        assert_eq!(bookmark.resume(Some((8, "wayseal 1 rebuild-from 3".into()))), Some(6));
        assert_eq!([6, 7, 8].map(|it| bookmark.pass(it, None, MEMORY)), [false, false, true]);
        assert!(bookmark.pass(0, None, MEMORY));
    }

    #[test]
    fn an_offset_from_another_tool_is_read_back_from_too() {
        let start = |offset, note: &str| Bookmark::default().resume(Some((offset, note.into())));
        assert_eq!(start(7, ""), Some(0));
        assert_eq!(start(RECORDS_WITHOUT_NOTE + 7, "other"), Some(7));
        assert_eq!(start(7, "wayseal 1 rebuild-from 9"), Some(7));
        assert_eq!(Bookmark::default().resume(None), None);
    }
}
