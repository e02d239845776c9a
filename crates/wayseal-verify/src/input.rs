//! One stream of frames, and the replay histories that they belong to.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use wayseal_capture::{Frame, Frames};

use crate::Clock;
use crate::copies::{Hearing, Unit};
use crate::window::Window;

/// Interfaces of one input past this many share a replay history.
const MAX_INTERFACES: usize = 65_536;
/// Those of single interfaces count from 1.
const SHARED_CHANNEL: u32 = 0;

/// One stream of frames, from [`Verifier::open`](crate::Verifier::open). It holds those that wait
/// for their verdicts.
pub struct Input {
    /// Its own, and then those of its other parts.
    pub(crate) names: Vec<String>,
    /// What "now" is for its frames. It is the verifier's clock at first.
    pub clock: Clock,
    pub(crate) window: Window,
    /// The last batch that got its records.
    pub(crate) spent: Option<Frames>,
    pub(crate) channels: Channels,
    pub(crate) _open: Arc<()>,
}

impl Input {
    /// The number for [`Frame::part`] that gives a frame's record this name as its `file`.
    pub fn part_named(&mut self, name: &str) -> u32 {
        let known = self.names.iter().position(|it| it == name);
        known.unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        }) as u32
    }

    /// An empty batch for up to `limit` frames, in the memory of an earlier one if there is any.
    pub fn empty_batch(&mut self, limit: usize) -> Frames {
        let mut frames = self.spent.take().unwrap_or_default();
        frames.clear(limit);
        frames
    }

    /// Forgets the frames that wait. They get no record, and leave no trace.
    pub fn discard_waiting(&mut self) {
        self.window = Window::default();
    }
}

/// The receiver's channel for each interface of an input.
#[derive(Default)]
pub(crate) struct Channels {
    /// Tells this input's units from those of others.
    input: u64,
    /// Whether all its interfaces use the channel that inputs share.
    pub(crate) is_shared: bool,
    by_interface: HashMap<u64, u32>,
    newest: u32,
    latest: Option<((u64, Option<IpAddr>), Hearing)>,
}

impl Channels {
    pub(crate) fn new(input: u64, is_shared: bool) -> Self {
        Self { input, is_shared, ..Self::default() }
    }

    /// `last_given` is the newest channel of any input.
    #[inline]
    pub(crate) fn hearing_of(&mut self, frame: &Frame, last_given: &mut u32) -> Hearing {
        let place = (frame.interface, frame.unit);
        if let Some((_, hearing)) = self.latest.filter(|latest| latest.0 == place) {
            return hearing;
        }
        let channel =
            if self.is_shared { SHARED_CHANNEL } else { self.of(frame.interface, last_given) };
        let unit =
            (self.is_shared || frame.unit.is_some()).then(|| Unit::named((self.input, place)));
        self.latest.insert((place, Hearing { channel, unit })).1
    }

    fn of(&mut self, interface: u64, last_given: &mut u32) -> u32 {
        if self.by_interface.len() == MAX_INTERFACES {
            return self.by_interface.get(&interface).copied().unwrap_or(self.newest);
        }
        *self.by_interface.entry(interface).or_insert_with(|| {
            *last_given = last_given.checked_add(1).unwrap_or(1);
            self.newest = *last_given;
            self.newest
        })
    }
}
