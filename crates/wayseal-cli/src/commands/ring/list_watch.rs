//! Reading a live receiver's revocation list again when it changes.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use wayseal_pairing::Curve;
use wayseal_pairing::ring::{Parameters, RevocationList};
use wayseal_verify::Stamps;

use crate::output::complain;
use crate::signals;

const LOOK_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct ListWatch {
    path: PathBuf,
    stamps: Stamps,
    is_forced: Arc<AtomicBool>,
}

impl ListWatch {
    /// Make it before the list is first read, so that no change falls between the two.
    pub(super) fn new(path: PathBuf) -> io::Result<Self> {
        Ok(Self {
            stamps: Stamps::of([&path].into_iter()),
            path,
            is_forced: signals::hangup_flag()?,
        })
    }

    /// Watches on a thread of its own, from the list with the number `current` on. The result gives
    /// the newest list that has not been taken yet.
    pub(super) fn start<C: Curve>(
        mut self,
        parameters: Parameters<C>,
        mut current: u64,
    ) -> io::Result<impl Fn() -> Option<RevocationList>> {
        let waiting = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&waiting);
        let watch = move || {
            loop {
                std::thread::sleep(LOOK_INTERVAL);
                match self.has_changed().then(|| self.read(&parameters, current)) {
                    None => {}
                    Some(Err(error)) => complain(format_args!("not reloaded: {error:#}")),
                    Some(Ok(list)) => {
                        current = list.number();
                        let Ok(mut slot) = slot.lock() else { return };
                        *slot = Some(list);
                        drop(slot);
                        complain(format_args!("reloaded {}", self.path.display()));
                    }
                }
            }
        };
        std::thread::Builder::new().spawn(watch)?;
        Ok(move || waiting.lock().ok()?.take())
    }

    fn has_changed(&mut self) -> bool {
        let before = std::mem::replace(&mut self.stamps, Stamps::of([&self.path].into_iter()));
        self.is_forced.swap(false, Relaxed) || before != self.stamps
    }

    fn read<C: Curve>(&self, parameters: &Parameters<C>, current: u64) -> Result<RevocationList> {
        let list = super::revocations(&self.path, parameters)?;
        list.check_follows(current).with_context(|| self.path.display().to_string())?;
        Ok(list)
    }
}
