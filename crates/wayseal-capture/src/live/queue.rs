//! The one queue between all live sources and their consumer, and what it gives up under overload.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};

use super::control::Control;
use crate::{Frame, Frames};

/// The places for full batches. Each source has one more, for a batch that is not full.
const QUEUED_BATCHES: usize = 32;
/// A source that can be held up takes only this many, so that sockets do not wait behind it.
const HELD_UP_AT: usize = 8;
/// From this many full batches from sockets on, each that has one is overloaded until it has caught up.
const OVERLOAD: usize = 12;

/// Frames that one source has delivered.
#[non_exhaustive]
pub struct Arrival {
    /// The position of the source among those that were started together.
    pub source: usize,
    /// There may be none.
    pub frames: Frames,
    /// Whether they, and all frames of this source before them, have waited long enough.
    pub is_due: bool,
    /// Set if the source is about to lose datagrams at random.
    overloaded: Option<Control>,
}

impl Arrival {
    /// If the source is a socket that is far ahead of its consumer, drops and counts every frame
    /// that is not wanted first. Otherwise it changes nothing.
    pub fn shed_if_overloaded(&mut self, is_wanted_first: impl Fn(&Frame) -> bool) {
        let Some(control) = &self.overloaded else { return };
        let before = self.frames.len();
        self.frames.retain(is_wanted_first);
        control.count_dropped((before - self.frames.len()) as u64);
    }
}

/// One source's end of the queue.
pub(super) struct Batches {
    queue: SyncSender<Arrival>,
    source: usize,
    waiting: Arc<AtomicUsize>,
    /// Has an item for each batch from [`Self::send`] that waits.
    places: SyncSender<()>,
}

impl Batches {
    fn arrival(&self, frames: Frames, is_due: bool) -> Arrival {
        self.waiting.fetch_add(1, Relaxed);
        Arrival { source: self.source, frames, is_due, overloaded: None }
    }

    /// Whether a batch of this source still waits for a consumer that still listens.
    pub(super) fn has_backlog(&self) -> bool {
        Arc::strong_count(&self.waiting) > 1 && self.waiting.load(Relaxed) > 0
    }

    /// Waits for room. Returns whether anybody still listens.
    pub(super) fn send(&self, batch: Frames, is_due: bool) -> bool {
        self.places.send(()).is_ok() && self.queue.send(self.arrival(batch, is_due)).is_ok()
    }

    pub(super) fn offer(&self, batch: Frames) -> Result<(), TrySendError<Arrival>> {
        let result = self.queue.try_send(self.arrival(batch, true));
        result.inspect_err(|_| _ = self.waiting.fetch_sub(1, Relaxed))
    }
}

struct Backlog {
    waiting: Arc<AtomicUsize>,
    places: Receiver<()>,
    may_drop: Option<Control>,
    is_overloaded: bool,
}

/// The consumer's end.
pub(super) struct Queue {
    arrivals: Receiver<Arrival>,
    backlogs: Vec<Backlog>,
}

impl Queue {
    /// Takes, for each source, what counts its losses if it may have any.
    pub(super) fn new(
        sources: impl ExactSizeIterator<Item = Option<Control>>,
    ) -> (Self, Vec<Batches>) {
        let (sender, arrivals) = sync_channel(QUEUED_BATCHES + sources.len());
        let ends = sources.enumerate().map(|(source, may_drop)| {
            let waiting = Arc::<AtomicUsize>::default();
            let (places, taken) = sync_channel(HELD_UP_AT);
            let batches =
                Batches { queue: sender.clone(), source, waiting: Arc::clone(&waiting), places };
            (Backlog { waiting, places: taken, may_drop, is_overloaded: false }, batches)
        });
        let (backlogs, inlets) = ends.unzip();
        (Self { arrivals, backlogs }, inlets)
    }

    pub(super) fn next(&mut self) -> Option<Arrival> {
        let arrival = self.arrivals.recv().ok()?;
        let sockets = self.backlogs.iter().filter(|it| it.may_drop.is_some());
        let in_all: usize = sockets.map(|it| it.waiting.load(Relaxed).saturating_sub(1)).sum();
        let backlog = &mut self.backlogs[arrival.source];
        let _ = backlog.places.try_recv();
        let is_behind = backlog.waiting.fetch_sub(1, Relaxed) > 1;
        backlog.is_overloaded = is_behind && (backlog.is_overloaded || in_all >= OVERLOAD);
        // After a stop nothing more comes, so there is time for all.
        let is_pressed = |control: &Control| backlog.is_overloaded && !control.is_stopped();
        Some(Arrival { overloaded: backlog.may_drop.clone().filter(is_pressed), ..arrival })
    }
}

#[cfg(test)]
mod tests {
    use wayseal::Verdict;

    use super::*;

    /// The frames that are left of each batch of two, when `batches` wait at once.
    fn left_of(batches: usize, may_drop: Option<Control>) -> Vec<usize> {
        let (mut queue, inlets) = Queue::new([may_drop].into_iter());
        for _ in 0..batches {
            let mut frames = Frames::default();
            (1..=2).for_each(|item| {
                frames.push(Frame { item, ..Frame::skipped(Verdict::NotV2x, "") })
            });
            assert!(inlets[0].offer(frames).is_ok());
        }
        drop(inlets);
        let shed = |mut arrival: Arrival| {
            arrival.shed_if_overloaded(|frame| frame.item == 2);
            assert_eq!(arrival.frames.iter().last().unwrap().item, 2);
            arrival.frames.len()
        };
        std::iter::from_fn(|| queue.next()).map(shed).collect()
    }

    #[test]
    fn a_backlog_ends_with_its_consumer() {
        let (queue, inlets) = Queue::new([None].into_iter());
        assert!(inlets[0].send(Frames::default(), true) && inlets[0].has_backlog());
        drop(queue);
        assert!(!inlets[0].has_backlog() && !inlets[0].send(Frames::default(), true));
    }

    #[test]
    fn only_a_socket_far_ahead_sheds_and_then_until_it_has_caught_up() {
        let control = Control::default();
        assert_eq!(left_of(12, Some(control.clone())), [2; 12]);
        assert_eq!(left_of(20, None), [2; 20]);
        assert_eq!(control.dropped(), 0);
        assert_eq!(left_of(13, Some(control.clone())), [&[1; 12][..], &[2]].concat());
        assert_eq!(control.dropped(), 12);
        control.stop();
        assert_eq!(left_of(13, Some(control)), [2; 13]);
    }
}
