//! Verifying a topic as one member of a consumer group.

mod commits;
mod waiting;

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use commits::Commits;
use rdkafka::consumer::Consumer;
use rdkafka::{Message, Offset, TopicPartitionList};
use waiting::{Arrived, Waiting};
use wayseal_service::Output;
use wayseal_verify::{Record, Verifier};

use crate::bookmark::{Bookmark, memory_of};
use crate::intake::{Intake, Start, record_of};
use crate::link::Rebalance;
use crate::{Clients, Error, Topic, header};

const LINGER: Duration = Duration::from_millis(100);
const BETWEEN_FIGURES: Duration = Duration::from_millis(250);
/// The group waits for this member while it stores its rows.
const HANDOVER_TIME: Duration = Duration::from_secs(5);

/// A topic to verify.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subscription {
    /// The topic.
    pub topic: Topic,
    /// The consumer group. A new one starts at the earliest offset.
    pub group: String,
    /// How long a digest waits for its certificate.
    pub max_wait: Duration,
}

impl Subscription {
    /// A digest waits for two seconds, since a vehicle sends its certificate at least once a second.
    pub fn new(topic: Topic, group: String) -> Self {
        Self { topic, group, max_wait: Duration::from_secs(2) }
    }

    /// Gives every record of this member's partitions a row, until it is stopped. `tend` is called
    /// between batches, for example to replace the trust.
    pub fn verify<'s>(
        &self,
        clients: &Clients,
        verifier: &mut Verifier<'s>,
        mut tend: impl FnMut(&mut Verifier<'s>),
        output: &mut impl Output,
    ) -> Result<(), Error> {
        let intake = Intake::new(clients, &self.topic, &self.group, LINGER)?;
        (intake.consumer.subscribe(&[self.topic.name()]))
            .map_err(|error| Error::refused(&self.topic, &error))?;
        let mut member = Member {
            clients,
            waiting: Waiting::new(verifier, self.topic.name(), self.max_wait),
            intake,
            lanes: Vec::new(),
            bookmarks: HashMap::new(),
            announced: None,
            is_assigned: false,
            may_warn_of_keys: true,
            commits: Commits::default(),
        };
        let mut is_idle = false;
        let mut last_progress = Instant::now();
        let mut last_figures = Instant::now();
        while !clients.control.is_stopped() {
            member.intake.poll(is_idle)?;
            member.follow_group(output)?;
            tend(verifier);
            let has_room = !output.is_backed_up();
            is_idle = !(has_room && member.work(verifier, output)?);
            member.commit(output)?;
            if !is_idle || has_room && member.is_assigned && member.intake.is_at_end() {
                last_progress = Instant::now();
            }
            if last_figures.elapsed() > BETWEEN_FIGURES {
                last_figures = Instant::now();
                member.intake.show_lag(|it| member.lanes[it].bookmark.judged(), last_progress);
            }
        }
        Ok(member.hand_over(output, HANDOVER_TIME)?)
    }
}

/// A partition that this member has.
struct Owned {
    /// Its number in the verifier's input.
    part: u32,
    bookmark: Bookmark,
}

struct Member<'a> {
    clients: &'a Clients,
    intake: Intake<Arrived>,
    waiting: Waiting,
    /// In the order of the intake's partitions.
    lanes: Vec<Owned>,
    /// Those of the partitions that it has had.
    bookmarks: HashMap<i32, Bookmark>,
    announced: Option<Vec<i32>>,
    is_assigned: bool,
    may_warn_of_keys: bool,
    commits: Commits,
}

impl Member<'_> {
    fn follow_group(&mut self, output: &mut impl Output) -> Result<(), Error> {
        let Some(rebalance) = self.intake.link().reports().rebalances.pop_front() else {
            return Ok(());
        };
        self.hand_over(output, HANDOVER_TIME)?;
        let result = match &rebalance {
            Rebalance::Given(partitions) => self.take_over(partitions),
            Rebalance::Taken => self.intake.unassign(),
        };
        let Err(error) = result else { return Ok(()) };
        // The client waits for the answer, so it is tried again.
        self.intake.link().reports().rebalances.push_front(rebalance);
        self.intake.take_error(&error)
    }

    /// Commits what has a row. What still waits is left to the next owner, who can see further.
    fn hand_over(&mut self, output: &mut impl Output, patience: Duration) -> io::Result<()> {
        if std::mem::take(&mut self.is_assigned) {
            self.waiting.discard();
            let offsets = offsets_of(&self.intake, &self.lanes);
            self.commits.finish(&self.intake, offsets, output, patience)?;
            let bookmarks = self.lanes.drain(..).map(|it| it.bookmark);
            self.bookmarks.extend(self.intake.partitions().zip(bookmarks));
        }
        Ok(())
    }

    fn take_over(&mut self, partitions: &[i32]) -> rdkafka::error::KafkaResult<()> {
        let committed = self.intake.committed(partitions)?;
        let start = |(&partition, committed)| {
            let bookmark = self.bookmarks.entry(partition).or_default();
            Start {
                partition,
                offset: bookmark.resume(committed),
                first_new: bookmark.without_row(),
            }
        };
        self.intake.assign(partitions.iter().zip(committed).map(start))?;
        let topic = &self.intake.link().topic;
        let owned = |number| Owned {
            part: self.waiting.input.part_named(&format!("{}/{number}", topic.name())),
            bookmark: self.bookmarks.remove(number).unwrap_or_default(),
        };
        self.lanes = partitions.iter().map(owned).collect();
        self.is_assigned = true;
        if self.announced.replace(partitions.into()).is_none_or(|before| before != partitions) {
            (self.clients.notes)(format!("{topic}: reading the partitions {partitions:?}"));
        }
        Ok(())
    }

    /// Reads and verifies what it can. Returns whether there was anything.
    fn work(&mut self, verifier: &mut Verifier, output: &mut impl Output) -> Result<bool, Error> {
        if !self.is_assigned {
            return Ok(false);
        }
        let mut has_unkeyed = false;
        self.intake.fill(|message| {
            let record = record_of(message);
            let is_routed = header::value(message, header::ORIGIN).is_some();
            has_unkeyed |= message.key().is_none() && !is_routed;
            (record.time, Arrived { record, is_routed })
        })?;
        if has_unkeyed {
            self.warn_if_senders_scatter();
        }
        let now = Instant::now();
        let mut has_worked = false;
        while !self.waiting.has_full_batch()
            && let Some((lane, record)) = self.intake.pop(now)
        {
            self.waiting.add(lane, self.lanes[lane].part, &record);
            has_worked = true;
        }
        let memory = memory_of(verifier.receiver_mut().policy());
        let quiet_since = self.intake.is_at_end().then(|| self.intake.connected_since());
        let lanes = &mut self.lanes;
        self.waiting.judge(verifier, quiet_since, |records, numbers| {
            let pass = |(record, &lane): (&Record, &usize)| {
                lanes[lane].bookmark.pass(record.item as i64, record.captured, memory)
            };
            let needs_row: Vec<_> = records.iter().zip(numbers).map(pass).collect();
            let mut rest = records;
            for run in needs_row.chunk_by(|a, b| a == b) {
                let records = rest.split_off(..run.len()).unwrap_or_default();
                if run[0] {
                    output.write(records)?;
                }
            }
            Ok(())
        })?;
        verifier.grow_old();
        Ok(has_worked)
    }

    fn warn_if_senders_scatter(&mut self) {
        let link = self.intake.link();
        if link.reports().ends.len() > self.lanes.len()
            && std::mem::take(&mut self.may_warn_of_keys)
        {
            (self.clients.notes)(format!(
                "warning: {}: records have no key, so each verifier misses some of a sender's \
                 certificates and replays; have a router key them",
                link.topic
            ));
        }
    }

    fn commit(&mut self, output: &mut impl Output) -> io::Result<()> {
        self.commits.step(&self.intake, || offsets_of(&self.intake, &self.lanes), output)
    }
}

fn offsets_of(intake: &Intake<Arrived>, lanes: &[Owned]) -> TopicPartitionList {
    let mut offsets = TopicPartitionList::new();
    for (number, lane) in intake.partitions().zip(lanes) {
        if let Some((offset, note)) = lane.bookmark.to_commit() {
            let mut entry = offsets.add_partition(intake.link().topic.name(), number);
            // Only a negative offset is refused.
            let _ = entry.set_offset(Offset::Offset(offset));
            entry.set_metadata(note);
        }
    }
    offsets
}
