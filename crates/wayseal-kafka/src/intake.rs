//! Reading some partitions of a topic, as one stream in the order of time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rdkafka::consumer::base_consumer::PartitionQueue;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode as Code};
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message, Offset, TopicPartitionList};
use wayseal::{Time, Verdict};
use wayseal_capture::{Body, BrokerRecord};

use crate::client::Pairs;
use crate::link::Link;
use crate::merge::{Held, Lane, Merge};
use crate::{Clients, Error, Topic, header};

const DEFAULTS: Pairs = &[
    // The partitions of a member that was killed stand still for this long.
    ("session.timeout.ms", "10000"),
    ("heartbeat.interval.ms", "1000"),
    // Each partition has a queue of its own.
    ("queued.max.messages.kbytes", "4096"),
    ("fetch.queue.backoff.ms", "10"),
    ("fetch.wait.max.ms", "100"),
];
const FIXED: Pairs = &[
    ("auto.offset.reset", "earliest"),
    ("enable.auto.commit", "false"),
    ("enable.auto.offset.store", "false"),
    ("enable.partition.eof", "true"),
    ("isolation.level", "read_committed"),
    ("partition.assignment.strategy", "range"),
];
pub(crate) const REQUEST_TIME: Duration = Duration::from_secs(2);
/// The producers need a while to find a broker again, and some partitions fill before others.
const AFTER_OUTAGE: Duration = Duration::from_secs(3);
const STALLED: Duration = Duration::from_secs(30);
const CLOSING_TIME: Duration = Duration::from_secs(5);
const NAP: Duration = Duration::from_millis(10);

/// Where to read a partition from.
pub(crate) struct Start {
    pub(crate) partition: i32,
    /// Without one, it is read from its beginning.
    pub(crate) offset: Option<i64>,
    /// The records before this offset are only read again.
    pub(crate) first_new: i64,
}

struct Partition {
    number: i32,
    queue: PartitionQueue<Link>,
    /// The offset of the first record that was read, and that behind the last.
    first: Option<i64>,
    read: i64,
}

pub(crate) struct Intake<T> {
    /// Each has the lane at its position.
    partitions: Vec<Partition>,
    merge: Merge<T>,
    /// When no broker was last connected.
    last_outage: Option<Instant>,
    pub(crate) consumer: Arc<BaseConsumer<Link>>,
    clients: Clients,
}

/// Whether trying again would not help.
pub(crate) fn is_lasting(code: Code) -> bool {
    matches!(
        code,
        Code::Fatal
            | Code::ClusterAuthorizationFailed
            | Code::GroupAuthorizationFailed
            | Code::TopicAuthorizationFailed
            | Code::TransactionalIdAuthorizationFailed
            | Code::InconsistentGroupProtocol
            | Code::InvalidGroupId
            | Code::InvalidRecord
            | Code::InvalidSessionTimeout
            | Code::InvalidTimestamp
            | Code::InvalidTransactionTimeout
            | Code::MessageSizeTooLarge
    )
}

/// A raw message takes its time from the record, and its unit from a header.
pub(crate) fn record_of(message: &BorrowedMessage) -> BrokerRecord {
    let mut record = BrokerRecord::read(message.payload().unwrap_or_default());
    let is_junk =
        || matches!(record.frame().body, Body::Skipped(it) if it.verdict() == Verdict::Malformed);
    // Among the pipeline's records, the broker's clock would put junk out of order.
    if record.time.is_none() && !is_junk() {
        let millis = message.timestamp().to_millis();
        record.time = millis.map(|it| Time::from_unix_micros(it.saturating_mul(1000)));
    }
    let in_header = || str::from_utf8(header::value(message, header::UNIT)?).ok()?.parse().ok();
    record.unit = record.unit.or_else(in_header);
    record
}

impl<T> Intake<T> {
    pub(crate) fn new(
        clients: &Clients,
        topic: &Topic,
        group: &str,
        linger: Duration,
    ) -> Result<Self, Error> {
        let fixed = [FIXED, &[("group.id", group)]].concat();
        Ok(Self {
            partitions: Vec::new(),
            merge: Merge { lanes: Vec::new(), linger },
            last_outage: None,
            consumer: Arc::new(clients.create("consumer", topic, DEFAULTS, &fixed)?),
            clients: clients.clone(),
        })
    }

    pub(crate) fn link(&self) -> &Link {
        self.consumer.context()
    }

    pub(crate) fn partitions(&self) -> impl ExactSizeIterator<Item = i32> {
        self.partitions.iter().map(|it| it.number)
    }

    /// The group's offset in each of these partitions, if it has one, and what it noted with that.
    pub(crate) fn committed(&self, numbers: &[i32]) -> KafkaResult<Vec<Option<(i64, String)>>> {
        let name = self.link().topic.name();
        let mut list = TopicPartitionList::new();
        numbers.iter().for_each(|&number| _ = list.add_partition(name, number));
        let list = if numbers.is_empty() {
            list
        } else {
            self.consumer.committed_offsets(list, REQUEST_TIME)?
        };
        let of = |&number: &i32| {
            let Some(entry) = list.find_partition(name, number) else { return Ok(None) };
            entry.error()?;
            let Offset::Offset(offset) = entry.offset() else { return Ok(None) };
            Ok(Some((offset, entry.metadata().into())))
        };
        numbers.iter().map(of).collect()
    }

    /// Reads these partitions, in place of any others.
    pub(crate) fn assign(&mut self, starts: impl IntoIterator<Item = Start>) -> KafkaResult<()> {
        self.forget_partitions();
        let name = self.link().topic.name.clone();
        let mut list = TopicPartitionList::new();
        for Start { partition: number, offset: start, first_new } in starts {
            list.add_partition_offset(
                &name,
                number,
                start.map_or(Offset::Beginning, Offset::Offset),
            )?;
            // Before any record is fetched, or it would go to the consumer's own queue.
            let queue = self.consumer.split_partition_queue(&name, number);
            let queue = queue.ok_or(KafkaError::MessageConsumption(Code::UnknownPartition))?;
            self.partitions.push(Partition {
                number,
                queue,
                first: None,
                read: start.unwrap_or(0),
            });
            self.merge.lanes.push(Lane::new(Instant::now(), first_new));
        }
        self.consumer.assign(&list)
    }

    pub(crate) fn unassign(&mut self) -> KafkaResult<()> {
        let result = self.consumer.unassign();
        self.forget_partitions();
        result
    }

    fn forget_partitions(&mut self) {
        self.partitions.clear();
        self.merge.lanes.clear();
    }

    /// The client finishes it before it gives up a partition. One that fails is made up for by the next.
    pub(crate) fn commit(&self, offsets: &TopicPartitionList) {
        if offsets.count() > 0 {
            let _ = self.consumer.commit(offsets, CommitMode::Async);
        }
    }

    /// Serves the client's events. If the caller `is_idle`, it waits a moment for them.
    pub(crate) fn poll(&mut self, is_idle: bool) -> Result<(), Error> {
        let mut wait = if is_idle { NAP } else { Duration::ZERO };
        while let Some(event) = self.consumer.poll(std::mem::take(&mut wait)) {
            // Taking it for read would lose it.
            let stray = KafkaError::MessageConsumptionFatal(Code::UnknownPartition);
            self.take_error(&event.err().unwrap_or(stray))?;
        }
        if self.link().reports().down_since.is_some() {
            self.last_outage = Some(Instant::now());
        }
        Ok(())
    }

    pub(crate) fn take_error(&self, error: &KafkaError) -> Result<(), Error> {
        let link = self.link();
        match error.rdkafka_error_code() {
            _ if matches!(error, KafkaError::MessageConsumptionFatal(_)) => {
                return Err(Error::refused(&link.topic, error));
            }
            Some(code) if is_lasting(code) => return Err(Error::refused(&link.topic, error)),
            Some(Code::UnknownTopicOrPartition | Code::UnknownTopic) => {
                link.remark("waiting for the topic, which does not exist");
            }
            // The link says so if it lasts.
            Some(Code::AllBrokersDown | Code::BrokerTransportFailure | Code::Resolve) => {}
            Some(Code::OperationTimedOut | Code::Authentication | Code::SSL) => {}
            _ => link.remark(error),
        }
        Ok(())
    }

    /// Takes what has been fetched, as far as there is room. `read` also gives each record's time.
    pub(crate) fn fill(
        &mut self,
        mut read: impl FnMut(&BorrowedMessage) -> (Option<Time>, T),
    ) -> Result<(), Error> {
        let arrived = Instant::now();
        let mut errors = Vec::new();
        for (partition, lane) in self.partitions.iter_mut().zip(&mut self.merge.lanes) {
            while !lane.is_full()
                && let Some(event) = partition.queue.poll(Duration::ZERO)
            {
                match event {
                    Ok(message) => {
                        let (time, value) = read(&message);
                        let (offset, len) = (message.offset(), message.payload_len());
                        partition.first.get_or_insert(offset);
                        partition.read = offset + 1;
                        lane.push(Held { offset, time, arrived, len, value });
                    }
                    Err(KafkaError::PartitionEOF(_)) => lane.reach_end(),
                    Err(error) => errors.push(error),
                }
            }
        }
        errors.iter().try_for_each(|error| self.take_error(error))
    }

    /// The next record, and the position of its partition.
    pub(crate) fn pop(&mut self, now: Instant) -> Option<(usize, Held<T>)> {
        let is_recovering = self.last_outage.is_some_and(|it| now < it + AFTER_OUTAGE);
        if is_recovering { None } else { self.merge.pop(now) }
    }

    /// Since when the stream has been at work without an outage.
    pub(crate) fn connected_since(&self) -> Option<Instant> {
        self.last_outage.map(|it| it + AFTER_OUTAGE)
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.merge.lanes.iter().all(Lane::is_at_end)
    }

    /// `done` gives the offset up to which the partition at a position has been dealt with.
    /// `last_progress` is when that last moved, or there was nothing to do.
    pub(crate) fn show_lag(&self, done: impl Fn(usize) -> Option<i64>, last_progress: Instant) {
        let link = self.link();
        let ends = link.reports().ends.clone();
        let lanes = self.partitions.iter().zip(&self.merge.lanes).enumerate();
        let lag = lanes.map(|(position, (&Partition { number, first, read, .. }, lane))| {
            // A transaction's marker has an offset too, so the broker's end can lie past the last record.
            let end =
                ends.get(&number).filter(|_| !lane.is_at_end()).map_or(read, |&it| read.max(it));
            (number, (end - done(position).or(first).unwrap_or(read)).max(0) as u64)
        });
        self.clients.monitor.set_lag(link.topic.name(), lag.collect());
        let stalled = format!("{}: no record has been dealt with for {STALLED:?}", link.topic);
        self.clients
            .monitor
            .set_trouble("stream", (last_progress.elapsed() > STALLED).then_some(stalled));
    }
}

/// It leaves its group, so that the others need not wait for its session to end.
impl<T> Drop for Intake<T> {
    fn drop(&mut self) {
        self.link().retire();
        if !self.link().reports().rebalances.is_empty() {
            let _ = self.consumer.unassign();
        }
        self.forget_partitions();
        let start = Instant::now();
        let is_closing = self.consumer.close_queue().is_ok();
        while is_closing && !self.consumer.closed() && start.elapsed() < CLOSING_TIME {
            self.consumer.poll(NAP);
        }
        if !self.consumer.closed() {
            // Dropping it would wait for the broker.
            std::mem::forget(Arc::clone(&self.consumer));
        }
    }
}
