//! Keeping a live receiver's revocation list up to date.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Context;
use wayseal_pairing::Curve;
use wayseal_pairing::ring::{Parameters, Receiver};
use wayseal_verify::Stamps;

use crate::output::complain;
use crate::signals;

const LOOK_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct ListWatch {
    path: PathBuf,
    stamps: Stamps,
    last_look: Instant,
    is_forced: Arc<AtomicBool>,
}

impl ListWatch {
    /// Start it before the list is first read, so that no change falls between the two.
    pub(super) fn start(path: PathBuf) -> io::Result<Self> {
        let stamps = Stamps::of([&path].into_iter());
        Ok(Self { path, stamps, last_look: Instant::now(), is_forced: signals::hangup_flag()? })
    }

    /// A list that does not verify, or is older, changes nothing.
    pub(super) fn tend<C: Curve>(
        &mut self,
        parameters: &Parameters<C>,
        receiver: &mut Receiver<C>,
    ) {
        let is_forced = self.is_forced.swap(false, Relaxed);
        if !is_forced && self.last_look.elapsed() < LOOK_INTERVAL {
            return;
        }
        self.last_look = Instant::now();
        let before = std::mem::replace(&mut self.stamps, Stamps::of([&self.path].into_iter()));
        if !is_forced && before == self.stamps {
            return;
        }
        let name = self.path.display();
        let taken = super::revocations(&self.path, parameters)
            .and_then(|list| receiver.set_revocations(list).with_context(|| name.to_string()));
        match taken {
            Ok(()) => complain(format_args!("reloaded {name}")),
            Err(error) => complain(format_args!("not reloaded: {error:#}")),
        }
    }
}
