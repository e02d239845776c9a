//! Putting the records of several partitions back into the order in which they were heard.
//!
//! A backlog arrives in long runs from one partition. Taken as they come, a sender's older messages
//! would fall behind its replay history.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use wayseal::Time;

const LANE_RECORDS: usize = 4096;
const LANE_BYTES: usize = 4 << 20;
/// A record that is dated far ahead goes out after this many times the linger.
const OVERDUE: u32 = 8;

/// The records of a lane whose times are compared with that of its first.
const SAMPLES: [usize; 13] = [1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048];

/// Whether a record is new, and its time. The least goes first.
type Turn = (bool, Option<Time>);

/// A record that waits for its turn.
pub(crate) struct Held<T> {
    pub(crate) offset: i64,
    /// Without one, it follows the record before it.
    pub(crate) time: Option<Time>,
    pub(crate) arrived: Instant,
    pub(crate) len: usize,
    pub(crate) value: T,
}

/// What has been read of one partition.
pub(crate) struct Lane<T> {
    records: VecDeque<Held<T>>,
    bytes: usize,
    /// Since when it has had more to read, unless it has been read to its end.
    behind_since: Option<Instant>,
    last_arrival: Instant,
    last_time: Option<Time>,
    /// Records before this offset are only read again. They go first, as they did the first time.
    first_new: i64,
    /// The offset of the last record that is dated before the one in front of it.
    last_disorder: Option<i64>,
    turn: OnceCell<Option<Turn>>,
}

impl<T> Lane<T> {
    pub(crate) fn new(now: Instant, first_new: i64) -> Self {
        Self {
            records: VecDeque::new(),
            bytes: 0,
            behind_since: Some(now),
            last_arrival: now,
            last_time: None,
            first_new,
            last_disorder: None,
            turn: OnceCell::new(),
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.records.len() >= LANE_RECORDS || self.bytes >= LANE_BYTES
    }

    pub(crate) fn push(&mut self, record: Held<T>) {
        self.behind_since.get_or_insert(record.arrived);
        self.last_arrival = record.arrived;
        if record.time.is_some() && record.time < self.last_time {
            self.last_disorder = Some(record.offset);
        }
        self.last_time = record.time.or(self.last_time);
        self.bytes += record.len;
        self.turn.take();
        self.records.push_back(Held { time: self.last_time, ..record });
    }

    pub(crate) fn reach_end(&mut self) {
        self.behind_since = None;
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.behind_since.is_none()
    }

    /// If two later records are dated before the first, its date is wrong, and must not hold them up.
    /// One alone may be the wrong one.
    fn turn(&self) -> Option<Turn> {
        *self.turn.get_or_init(|| {
            let first = self.records.front()?;
            let samples = if self.last_disorder > Some(first.offset) { &SAMPLES[..] } else { &[] };
            let later = samples.iter().map_while(|&it| self.records.get(it));
            let two_least = |(least, second): (Option<Time>, Option<Time>), it: &Held<T>| {
                (least.min(it.time), second.min(least.max(it.time)))
            };
            let (_, time) = later.fold((first.time, first.time), two_least);
            Some((first.offset >= self.first_new, time))
        })
    }
}

pub(crate) struct Merge<T> {
    pub(crate) lanes: Vec<Lane<T>>,
    /// How long a record waits for an earlier one from a partition that seems to have no more.
    pub(crate) linger: Duration,
}

impl<T> Merge<T> {
    /// The next record and its lane, unless an earlier one may yet come.
    pub(crate) fn pop(&mut self, now: Instant) -> Option<(usize, Held<T>)> {
        let number = self.next_lane(now)?;
        let lane = &mut self.lanes[number];
        let record = lane.records.pop_front()?;
        lane.bytes -= record.len;
        lane.turn.take();
        Some((number, record))
    }

    fn next_lane(&self, now: Instant) -> Option<usize> {
        let has_lingered = |since: Instant| now.saturating_duration_since(since) >= self.linger;
        let mut first = None;
        // When any of the empty lanes last had a record.
        let mut last_sign = None;
        for (number, lane) in self.lanes.iter().enumerate() {
            match lane.turn() {
                Some(turn) if first.is_none_or(|(_, best)| turn < best) => {
                    first = Some((number, turn))
                }
                Some(_) => {}
                None if lane.is_at_end() => last_sign = last_sign.max(Some(lane.last_arrival)),
                None => return None,
            }
        }
        let (number, _) = first?;
        let Some(last_sign) = last_sign else { return Some(number) };
        let lane = &self.lanes[number];
        // Beside partitions that stay empty, a backlog lingers once, and not again for each record.
        let is_alone = has_lingered(last_sign) && lane.behind_since.is_some_and(has_lingered);
        if is_alone || has_lingered(lane.records.front()?.arrived) {
            return Some(number);
        }
        let is_overdue =
            |it: &Held<T>| now.saturating_duration_since(it.arrived) >= OVERDUE * self.linger;
        self.lanes.iter().position(|lane| lane.records.front().is_some_and(is_overdue))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINGER: Duration = Duration::from_secs(1);

    fn merge_of(lanes: &[&[u32]], start: Instant) -> Merge<u32> {
        let mut merge = Merge { lanes: Vec::new(), linger: LINGER };
        for (number, times) in lanes.iter().enumerate() {
            merge.lanes.push(Lane::new(start, 0));
            times.iter().for_each(|&time| add(&mut merge, number, time, start));
        }
        merge
    }

    /// 0 stands for a record without a time.
    fn add(merge: &mut Merge<u32>, lane: usize, value: u32, arrived: Instant) {
        let time = (value > 0).then(|| Time::from_time32(value));
        let offset = merge.lanes[lane].records.back().map_or(0, |it| it.offset + 1);
        merge.lanes[lane].push(Held { offset, time, arrived, len: 1, value });
    }

    fn drain(merge: &mut Merge<u32>, now: Instant) -> Vec<u32> {
        std::iter::from_fn(|| merge.pop(now)).map(|(_, it)| it.value).collect()
    }

    #[test]
    fn a_partition_that_has_more_is_waited_for() {
        let start = Instant::now();
        let mut merge = merge_of(&[&[1, 0, 4, 6], &[2, 3]], start);
        assert_eq!(drain(&mut merge, start + 100 * LINGER), [1, 0, 2, 3]);
        add(&mut merge, 1, 5, start);
        assert_eq!(drain(&mut merge, start), [4, 5]);
    }

    #[test]
    fn one_at_its_end_is_waited_for_briefly_and_once_for_a_backlog() {
        let start = Instant::now();
        let mut merge = merge_of(&[&[1, 2], &[]], start);
        merge.lanes[1].reach_end();
        assert!(drain(&mut merge, start + LINGER / 2).is_empty());
        add(&mut merge, 0, 3, start + LINGER);
        assert_eq!(drain(&mut merge, start + LINGER), [1, 2, 3]);
        merge.lanes[0].reach_end();
        add(&mut merge, 0, 4, start + 2 * LINGER);
        assert!(drain(&mut merge, start + 2 * LINGER).is_empty());
    }

    #[test]
    fn what_is_read_again_goes_before_what_is_new() {
        let start = Instant::now();
        let mut merge = merge_of(&[&[1, 9], &[2, 3, 4]], start);
        merge.lanes[1].first_new = 2;
        assert_eq!(drain(&mut merge, start), [2, 3, 1, 4]);
    }

    #[test]
    fn wrong_dates_starve_no_partition() {
        let start = Instant::now();
        let mut merge =
            merge_of(&[&[999, 0, 998, 10, 11, 12, 13, 14, 15, 90], &[9, 20, 21]], start);
        assert_eq!(drain(&mut merge, start), [9, 999, 0, 998, 10, 11, 12, 13, 14, 15, 20, 21]);
        let mut merge = merge_of(&[&[30, 31, 1, 32], &[9, 20]], start);
        assert_eq!(drain(&mut merge, start), [9, 20]);

        let mut merge = merge_of(&[&[998, 999], &[], &[]], start);
        let later = start + OVERDUE * LINGER;
        add(&mut merge, 1, 1, later);
        merge.lanes.iter_mut().for_each(Lane::reach_end);
        assert_eq!(drain(&mut merge, later), [998, 999]);
    }
}
