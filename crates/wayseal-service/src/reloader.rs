//! Watching the trust files. They are read and indexed on a thread of their own, so that traffic
//! waits only for the swap.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use wayseal::{Policy, Receiver, Time, Trust};
use wayseal_capture::live;
use wayseal_verify::{Setup, SetupError, Stamps, TrustFiles, Verifier};

use crate::{Monitor, Notes, heap};

/// A change is taken once two looks agree, so that a file is not read while it is being written.
const LOOK_INTERVAL: Duration = Duration::from_millis(200);
/// Files that never come to rest are read after this long.
const MOST_UNREST: Duration = Duration::from_millis(700);
/// An index covers this week and the next, so one that is renewed daily is never late.
const INDEX_LIFE: Duration = Duration::from_secs(24 * 3600);
const BETWEEN_RENEWALS: Duration = Duration::from_secs(60);
const BETWEEN_TRIMS: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Exchange {
    ready: Option<(Trust<'static>, Policy)>,
    traffic_time: Option<Time>,
}

fn lock(exchange: &Mutex<Exchange>) -> MutexGuard<'_, Exchange> {
    exchange.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a verifier's trust and policy in step with their files, until it is dropped.
pub struct Reloader {
    exchange: Arc<Mutex<Exchange>>,
    monitor: Monitor,
}

impl Reloader {
    /// Loads the files, and starts to watch them. Setting `is_forced` has them read again, changed
    /// or not.
    pub fn start(
        setup: Setup,
        is_forced: Arc<AtomicBool>,
        monitor: Monitor,
        notes: Notes,
    ) -> Result<(Self, Receiver<'static>), SetupError> {
        // Taken first, so that a change during the loading is seen.
        let stamps = setup.stamps();
        let (files, receiver) = TrustFiles::open(setup.clone(), &*notes)?;
        let indexed_for = live::now();
        // Clones share the index.
        receiver.trust().clone().prepare(indexed_for);
        let this = Self { exchange: Arc::default(), monitor: monitor.clone() };
        let watcher = Watcher {
            setup,
            files,
            exchange: Arc::downgrade(&this.exchange),
            is_forced,
            indexed_for,
            loaded: Instant::now(),
            monitor,
            notes,
        };
        watcher.show_files(0);
        this.monitor.update(|it| it.stores = receiver.store_use().into());
        std::thread::Builder::new().spawn(|| watcher.run(stamps)).map_err(SetupError::File)?;
        Ok((this, receiver))
    }

    /// Call this between batches. It swaps in what has changed, and notes how full the stores are.
    pub fn tend(&self, verifier: &mut Verifier<'static>) {
        let ready = {
            let mut exchange = lock(&self.exchange);
            exchange.traffic_time = verifier.traffic_time();
            exchange.ready.take()
        };
        let receiver = verifier.receiver_mut();
        if let Some((trust, policy)) = ready {
            receiver.replace_trust(trust);
            receiver.set_policy(policy);
        }
        self.monitor.update(|it| it.stores = receiver.store_use().into());
    }
}

struct Watcher {
    setup: Setup,
    files: TrustFiles,
    exchange: Weak<Mutex<Exchange>>,
    is_forced: Arc<AtomicBool>,
    indexed_for: Time,
    loaded: Instant,
    monitor: Monitor,
    notes: Notes,
}

impl Watcher {
    fn run(mut self, mut stamps: Stamps) {
        let mut changed = None;
        let mut trimmed = Instant::now();
        loop {
            std::thread::sleep(LOOK_INTERVAL);
            let Some(exchange) = self.exchange.upgrade() else { return };
            let is_forced = self.is_forced.swap(false, Relaxed);
            let is_at_rest = std::mem::replace(&mut stamps, self.setup.stamps()) == stamps;
            if !is_at_rest {
                changed.get_or_insert_with(Instant::now);
            }
            let is_asked = changed.take_if(|it| is_at_rest || it.elapsed() > MOST_UNREST).is_some();
            let now = lock(&exchange).traffic_time.unwrap_or_else(live::now);
            if is_forced || is_asked || self.has_old_index(now) {
                self.reload(&exchange, now, is_forced);
            }
            if trimmed.elapsed() > BETWEEN_TRIMS {
                heap::trim();
                trimmed = Instant::now();
            }
        }
    }

    fn has_old_index(&self, now: Time) -> bool {
        now.since(self.indexed_for).max(self.indexed_for.since(now)) > INDEX_LIFE
            && self.loaded.elapsed() > BETWEEN_RENEWALS
            && !self.setup.crl.is_empty()
    }

    fn reload(&mut self, exchange: &Mutex<Exchange>, now: Time, is_forced: bool) {
        let outcome = self.files.reload(&*self.notes, is_forced).map(|(mut trust, policy)| {
            trust.prepare(now);
            lock(exchange).ready = Some((trust, policy));
        });
        (self.indexed_for, self.loaded) = (now, Instant::now());
        heap::trim();
        self.show_files(1);
        (self.notes)(match (outcome, self.files.refused()) {
            (Err(error), _) => format!("nothing was reloaded: {error}"),
            (Ok(()), 0) => "reloaded the trust files".into(),
            (Ok(()), refused) => format!("reloaded the trust files, except for {refused} refused"),
        });
    }

    fn show_files(&self, reloads: u64) {
        self.monitor.update(|figures| {
            figures.lists = self.files.lists().into();
            figures.refused_files = self.files.refused();
            figures.reloads += reloads;
            figures.loaded = Some(live::now());
        });
    }
}
