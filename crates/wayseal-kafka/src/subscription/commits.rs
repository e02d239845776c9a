//! Committing offsets only after the rows before them are stored.

use std::io;
use std::time::{Duration, Instant};

use rdkafka::TopicPartitionList;
use wayseal_service::Output;

use crate::intake::Intake;
use crate::outbox::NAP;

const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Commits {
    /// The offsets whose rows the output has set apart.
    sealed: Option<TopicPartitionList>,
    last_sealed: Option<Instant>,
}

impl Commits {
    /// Commits the sealed offsets if their rows are stored. Returns whether none are left.
    fn try_commit<T>(&mut self, intake: &Intake<T>, output: &mut impl Output) -> io::Result<bool> {
        if self.sealed.is_some() && output.is_stored()? {
            self.sealed.take().inspect(|offsets| intake.commit(offsets));
        }
        Ok(self.sealed.is_none())
    }

    fn seal(&mut self, offsets: TopicPartitionList, output: &mut impl Output) {
        output.seal();
        *self = Self { sealed: Some(offsets), last_sealed: Some(Instant::now()) };
    }

    /// Never waits. `offsets` gives those behind the rows so far.
    pub(super) fn step<T>(
        &mut self,
        intake: &Intake<T>,
        offsets: impl FnOnce() -> TopicPartitionList,
        output: &mut impl Output,
    ) -> io::Result<()> {
        let is_due = self.last_sealed.is_none_or(|it| it.elapsed() > INTERVAL);
        if self.try_commit(intake, output)? && is_due {
            self.seal(offsets(), output);
        }
        Ok(())
    }

    /// Commits `offsets` if all rows are stored in time, and afterwards nothing that is older.
    pub(super) fn finish<T>(
        &mut self,
        intake: &Intake<T>,
        offsets: TopicPartitionList,
        output: &mut impl Output,
        patience: Duration,
    ) -> io::Result<()> {
        let start = Instant::now();
        let mut last = Some(offsets);
        while start.elapsed() < patience {
            if self.try_commit(intake, output)? {
                let Some(offsets) = last.take() else { return Ok(()) };
                self.seal(offsets, output);
            } else {
                std::thread::sleep(NAP);
            }
        }
        // The partitions may be another member's by the time that the rows are stored.
        self.sealed.iter_mut().for_each(|offsets| *offsets = TopicPartitionList::new());
        Ok(())
    }
}
