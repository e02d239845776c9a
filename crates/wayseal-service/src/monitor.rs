//! The one place where a service's threads note their figures, and where others read them.

use std::fmt::{self, Write};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use wayseal::Verdict;
use wayseal_capture::live::Control;
use wayseal_verify::Record;

use crate::Notes;
use crate::figures::{Figures, Lag, Verifying};

/// An output that takes no batch for this long is stuck.
const STUCK: Duration = Duration::from_secs(10);

/// The figures and the health of a service. Clones share them.
#[derive(Clone)]
pub struct Monitor(Arc<Mutex<Figures>>);

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").finish_non_exhaustive()
    }
}

impl Monitor {
    /// For a verifier, whose drops `control` counts.
    pub fn of_verifier(control: &Control) -> Self {
        let verifying = Some(Verifying::new(control.clone()));
        Self(Arc::new(Mutex::new(Figures { verifying, ..Figures::default() })))
    }

    /// For a router.
    pub fn of_router() -> Self {
        Self(Arc::default())
    }

    pub(crate) fn figures(&self) -> MutexGuard<'_, Figures> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Verifying)) {
        self.figures().verifying.as_mut().map(change);
    }

    /// Counts one batch of records, and has it written. While that is stuck, the service is unhealthy.
    pub fn count<T>(&self, records: &[Record], write: impl FnOnce() -> T) -> T {
        self.update(|it| it.count(records));
        self.figures().writing_since = Some(Instant::now());
        let result = write();
        self.figures().writing_since = None;
        result
    }

    /// Counts records that a router has stored.
    pub fn count_routed(&self, records: u64) {
        self.figures().routed += records;
    }

    /// Sets how many records wait in each partition that this process reads.
    pub fn set_lag(&self, topic: &str, partitions: Vec<(i32, u64)>) {
        self.figures().lag = Some(Lag { topic: topic.into(), partitions });
    }

    /// Says what keeps one `part` of the service from working, or that nothing does.
    pub fn set_trouble(&self, part: &'static str, trouble: Option<String>) {
        match trouble {
            Some(trouble) => self.figures().troubles.insert(part, trouble),
            None => self.figures().troubles.remove(part),
        };
    }

    /// What keeps the service from working. It is healthy if there is nothing.
    pub fn troubles(&self) -> Vec<String> {
        let figures = self.figures();
        let is_stuck = figures.writing_since.is_some_and(|it| it.elapsed() > STUCK);
        let stuck = is_stuck.then(|| "the output takes no rows".into());
        figures.troubles.values().cloned().chain(stuck).collect()
    }

    /// Hands `notes` a status line at each `interval`, for as long as a clone of the monitor lives.
    pub fn report_every(&self, interval: Duration, notes: Notes) -> io::Result<()> {
        let figures = Arc::downgrade(&self.0);
        let report = move || {
            let mut before = 0;
            loop {
                std::thread::sleep(interval);
                let Some(monitor) = figures.upgrade().map(Self) else { return };
                notes(monitor.status(&mut before, interval));
            }
        };
        std::thread::Builder::new().spawn(report).map(drop)
    }

    /// `before` is the count of frames one `interval` ago, and becomes the present one.
    fn status(&self, before: &mut u64, interval: Duration) -> String {
        let troubles = self.troubles();
        let figures = self.figures();
        let (count, noun) = match &figures.verifying {
            Some(verifying) => (verifying.frames(|_| true), "frames"),
            None => (figures.routed, "records routed"),
        };
        let rate = (count - std::mem::replace(before, count)) as f64 / interval.as_secs_f64();
        let mut line = format!("status: {count} {noun}, {rate:.0} a second");
        let mut add = |count: u64, what: &str| _ = write!(line, ", {count} {what}");
        if let Some(verifying) = &figures.verifying {
            add(verifying.frames(|it| it == Verdict::Valid), "valid");
            add(verifying.frames(Verdict::is_failure), "failed");
            add(verifying.control.dropped(), "dropped");
            if verifying.refused_files > 0 {
                add(verifying.refused_files as u64, "of the trust files refused");
            }
        }
        if let Some(lag) = &figures.lag {
            add(lag.partitions.iter().map(|it| it.1).sum(), "waiting");
        }
        std::iter::once(line).chain(troubles).collect::<Vec<_>>().join("; ")
    }
}
