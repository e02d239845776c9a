//! Sending records, and knowing when they are stored.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::producer::{BaseRecord, Producer, ThreadedProducer};
use wayseal_capture::live::Control;

use crate::client::Pairs;
use crate::link::Link;
use crate::{Clients, Error, Topic};

const DEFAULTS: Pairs = &[
    ("compression.type", "lz4"),
    ("linger.ms", "20"),
    ("queue.buffering.max.kbytes", "65536"),
    // That of Java's clients, so that a key has the same partition whoever writes it.
    ("partitioner", "murmur2_random"),
];
/// From this many unconfirmed records on, no more should be read.
const BACKED_UP: u64 = 40_000;
/// How long a broker that is away is still waited for after a stop.
const LAST_WAIT: Duration = Duration::from_secs(10);
pub(crate) const NAP: Duration = Duration::from_millis(2);

pub(crate) type Outgoing<'a> = BaseRecord<'a, [u8], [u8], usize>;

pub(crate) fn is_too_long(error: &KafkaError) -> bool {
    error.rdkafka_error_code() == Some(RDKafkaErrorCode::MessageSizeTooLarge)
}

#[derive(Clone)]
pub(crate) struct Outbox {
    pub(crate) producer: ThreadedProducer<Link>,
    /// The lot that records join now. The other is sealed.
    lot: usize,
    control: Control,
}

impl Outbox {
    pub(crate) fn new(clients: &Clients, topic: &Topic, fixed: Pairs) -> Result<Self, Error> {
        let fixed = [fixed, &[("enable.idempotence", "true")]].concat();
        let producer = clients.create("producer", topic, DEFAULTS, &fixed)?;
        Ok(Self { producer, lot: 0, control: clients.control.clone() })
    }

    pub(crate) fn link(&self) -> &Link {
        self.producer.context()
    }

    pub(crate) fn record(&self) -> Outgoing<'_> {
        BaseRecord::with_opaque_to(self.link().topic.name(), self.lot)
    }

    /// Waits while the client's queue is full.
    pub(crate) fn send(&self, mut record: Outgoing) -> KafkaResult<()> {
        let unconfirmed = &self.link().unconfirmed[self.lot];
        unconfirmed.fetch_add(1, SeqCst);
        let mut stopped = None;
        while let Err((error, unsent)) = self.producer.send(record) {
            if error.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull)
                || self.has_waited_enough(&mut stopped)
            {
                unconfirmed.fetch_sub(1, SeqCst);
                return Err(error);
            }
            record = unsent;
            std::thread::sleep(NAP);
        }
        Ok(())
    }

    /// `stopped` keeps when the stop was first seen.
    fn has_waited_enough(&self, stopped: &mut Option<Instant>) -> bool {
        self.control.is_stopped() && stopped.get_or_insert_with(Instant::now).elapsed() > LAST_WAIT
    }

    /// Fails if the broker has refused a record.
    pub(crate) fn check(&self) -> Result<(), KafkaError> {
        self.link().reports().failure.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn unconfirmed(&self) -> u64 {
        self.link().unconfirmed.iter().map(|it| it.load(SeqCst)).sum()
    }

    pub(crate) fn is_backed_up(&self) -> bool {
        self.unconfirmed() >= BACKED_UP
    }

    /// Starts a new lot. The one that was sealed before must be stored.
    pub(crate) fn seal(&mut self) {
        self.lot = 1 - self.lot;
    }

    pub(crate) fn is_sealed_lot_stored(&self) -> bool {
        self.link().unconfirmed[1 - self.lot].load(SeqCst) == 0
    }

    /// Waits until every record is stored, or for a while after a stop. Returns how many are not.
    pub(crate) fn wait(&self) -> KafkaResult<u64> {
        let mut stopped = None;
        while self.unconfirmed() > 0 && !self.has_waited_enough(&mut stopped) {
            self.check()?;
            std::thread::sleep(NAP);
        }
        Ok(self.unconfirmed())
    }
}
