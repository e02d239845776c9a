//! Copying a topic's records to another, keyed by signer.
//!
//! Each lot of records is written in one transaction with the offsets behind it, so a reader of
//! committed records sees each once. A router reads every partition itself, since only then can it
//! put a sender's messages in order.

mod parcel;
mod transaction;

use std::time::{Duration, Instant};

use parcel::Parcel;
use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use rdkafka::producer::Producer;
use rdkafka::{Offset, TopicPartitionList};
use transaction::{COMMIT_TIME, start_commit};

use crate::intake::{Intake, REQUEST_TIME, Start, is_lasting};
use crate::outbox::Outbox;
use crate::{Clients, Error, Topic};

const LINGER: Duration = Duration::from_millis(250);
const TRANSACTION_TIME: Duration = Duration::from_millis(200);
/// The broker ends a transaction that is older than its timeout, and then says what it says to a
/// router that another has replaced. No younger one can have been ended so.
const SURELY_IN_TIME: Duration = Duration::from_secs(30);
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
const BEFORE_NEW_START: Duration = Duration::from_millis(500);

/// Routes the records of `from` to `to`, until it is stopped. `group` keeps its offsets, and names
/// its transactions.
pub fn route(clients: &Clients, from: &Topic, to: &Topic, group: &str) -> Result<(), Error> {
    let mut last_progress = Instant::now();
    while !clients.control.is_stopped() {
        let mut router = Router {
            clients,
            to,
            intake: Intake::new(clients, from, group, LINGER)?,
            outbox: Outbox::new(clients, to, &[("transactional.id", group)])?,
            next_offsets: Vec::new(),
            transaction: None,
        };
        let ending = router.run(&mut last_progress);
        router.outbox.link().retire();
        match ending {
            Ok(()) => {}
            Err(Stop::ForGood(error)) => return Err(error),
            Err(Stop::Client(error)) => router.give_up_or_go_on(&error)?,
        }
    }
    Ok(())
}

enum Stop {
    ForGood(Error),
    /// New clients may get past it. They end the open transaction, and go on from the last one.
    Client(KafkaError),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::ForGood(error)
    }
}

impl From<KafkaError> for Stop {
    fn from(error: KafkaError) -> Self {
        Self::Client(error)
    }
}

fn code_of(error: &KafkaError) -> Option<Code> {
    if let KafkaError::Transaction(error) = error {
        Some(error.code())
    } else {
        error.rdkafka_error_code()
    }
}

struct Router<'a> {
    clients: &'a Clients,
    to: &'a Topic,
    intake: Intake<Parcel>,
    outbox: Outbox,
    /// For each partition, the offset behind the last record that was sent.
    next_offsets: Vec<(i32, Option<i64>)>,
    /// When the open one began, and how many records it has.
    transaction: Option<(Instant, u64)>,
}

impl Router<'_> {
    fn run(&mut self, last_progress: &mut Instant) -> Result<(), Stop> {
        let mut is_ready = false;
        let mut is_idle = false;
        while !self.clients.control.is_stopped() {
            self.intake.poll(is_idle)?;
            is_ready = is_ready || self.take_over()?;
            if is_ready && self.transaction.is_none() {
                self.follow_partitions()?;
            }
            is_idle = !self.send_some()?;
            if self.transaction.is_some_and(|(start, _)| start.elapsed() >= TRANSACTION_TIME) {
                self.commit()?;
                *last_progress = Instant::now();
            } else if !self.next_offsets.is_empty() && self.intake.is_at_end() {
                *last_progress = Instant::now();
            }
            self.intake.show_lag(|it| self.next_offsets[it].1, *last_progress);
        }
        self.commit()
    }

    /// Ends the transaction of any router before it. Only then are the offsets final.
    fn take_over(&self) -> KafkaResult<bool> {
        match self.outbox.producer.init_transactions(REQUEST_TIME) {
            Err(KafkaError::Transaction(error)) if error.is_retriable() => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// Reads every partition, also those that are added later.
    fn follow_partitions(&mut self) -> Result<(), Stop> {
        let known = self.intake.link().reports().ends.len();
        if !self.next_offsets.is_empty() && known <= self.next_offsets.len() {
            return Ok(());
        }
        let found = self.partitions().and_then(|all| Ok((self.intake.committed(&all)?, all)));
        match found {
            Ok((committed, all)) => {
                let offsets = committed.into_iter().map(|it| it.map(|(offset, _)| offset));
                self.next_offsets = all.iter().copied().zip(offsets).collect();
                let start = |&(partition, offset): &_| Start { partition, offset, first_new: 0 };
                self.intake.assign(self.next_offsets.iter().map(start))?;
                let from = &self.intake.link().topic;
                (self.clients.notes)(format!("{from}: reading the partitions {all:?}"));
            }
            Err(error) => {
                self.intake.take_error(&error)?;
                std::thread::sleep(BEFORE_NEW_START);
            }
        }
        Ok(())
    }

    fn partitions(&self) -> KafkaResult<Vec<i32>> {
        let name = self.intake.link().topic.name();
        let metadata = self.intake.consumer.fetch_metadata(Some(name), REQUEST_TIME)?;
        let topic = metadata.topics().first();
        match topic.map(|it| (it.error(), it.partitions().len() as i32)) {
            Some((None, count)) if count > 0 => Ok((0..count).collect()),
            Some((Some(error), _)) => Err(KafkaError::MetadataFetch(error.into())),
            _ => Err(KafkaError::MetadataFetch(Code::UnknownTopicOrPartition)),
        }
    }

    /// Returns whether there was any record.
    fn send_some(&mut self) -> Result<bool, Stop> {
        self.intake.fill(Parcel::of)?;
        let now = Instant::now();
        let mut has_sent = false;
        while let Some((lane, held)) = self.intake.pop(now) {
            if self.transaction.is_none() {
                self.outbox.producer.begin_transaction()?;
            }
            self.transaction.get_or_insert((now, 0)).1 += 1;
            let (partition, next) = &mut self.next_offsets[lane];
            *next = Some(held.offset + 1);
            let origin = format!("{}/{partition}/{}", self.intake.link().topic.name(), held.offset);
            held.value.send(&self.outbox, &origin)?;
            has_sent = true;
        }
        Ok(has_sent)
    }

    fn commit(&mut self) -> Result<(), Stop> {
        let Some((_, records)) = self.transaction else { return Ok(()) };
        let from = self.intake.link().topic.name();
        let mut offsets = TopicPartitionList::new();
        for &(partition, next) in &self.next_offsets {
            if let Some(next) = next {
                offsets.add_partition_offset(from, partition, Offset::Offset(next))?;
            }
        }
        let group = self.intake.consumer.group_metadata();
        let group = group.ok_or(KafkaError::Global(Code::InvalidGroupId))?;
        let outcome = start_commit(&self.outbox, offsets, group).map_err(Error::Io)?;
        let start = Instant::now();
        loop {
            match outcome.recv_timeout(LOOK_INTERVAL) {
                Ok(outcome) => break outcome?,
                _ if self.outbox.link().reports().down_since.is_some() => {
                    return Err(KafkaError::Global(Code::AllBrokersDown).into());
                }
                _ if start.elapsed() > COMMIT_TIME => {
                    return Err(KafkaError::Global(Code::OperationTimedOut).into());
                }
                _ => {}
            }
        }
        self.transaction = None;
        self.clients.monitor.count_routed(records);
        Ok(())
    }

    fn give_up_or_go_on(&self, error: &KafkaError) -> Result<(), Error> {
        // The first cause is the one to judge by. Later errors only say that there was one.
        let fatal = self.outbox.producer.client().fatal_error().map(|(code, _)| code);
        let refusal = self.outbox.check().err();
        let codes = [fatal, refusal.as_ref().and_then(code_of), code_of(error)];
        let is_fenced =
            |code| matches!(code, Code::Fenced | Code::ProducerFenced | Code::InvalidProducerEpoch);
        let is_in_time = self.transaction.is_none_or(|(start, _)| start.elapsed() < SURELY_IN_TIME);
        match codes
            .into_iter()
            .flatten()
            .find(|&it| it != Code::Fatal && (is_fenced(it) || is_lasting(it)))
        {
            Some(code) if is_lasting(code) => {
                Err(Error::refused(self.to, &KafkaError::Global(code)))
            }
            Some(_) if is_in_time => Err(Error::TakenOver),
            _ => {
                let cause = Error::refused(self.to, refusal.as_ref().unwrap_or(error));
                (self.clients.notes)(format!("{cause}; going on from the last transaction"));
                std::thread::sleep(BEFORE_NEW_START);
                Ok(())
            }
        }
    }
}
