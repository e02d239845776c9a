//! librdkafka's mock cluster, on loopback.

use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::message::OwnedMessage;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, BaseRecord, DefaultProducerContext, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use serde_json::Value;
use wayseal_testkit::pipeline::Heard;

use crate::Folder;
use crate::running::{PATIENCE, Running};

pub(super) struct Cluster {
    producer: BaseProducer,
    pub(super) mock: MockCluster<'static, DefaultProducerContext>,
    pub(super) folder: Folder,
}

impl Cluster {
    /// Broker 2 leads the topic `rows`, and broker 1 everything else. `in` and `keyed` have `partitions`.
    pub(super) fn new(partitions: i32) -> Self {
        let mock = MockCluster::new(2).unwrap();
        for (topic, count, leader) in
            [("in", partitions, 1), ("keyed", partitions, 1), ("rows", 1, 2)]
        {
            mock.create_topic(topic, count, 1).unwrap();
            (0..count).for_each(|it| mock.partition_leader(topic, it, Some(leader)).unwrap());
        }
        mock.coordinator(rdkafka::mocking::MockCoordinator::Group("g".into()), 1).unwrap();
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", mock.bootstrap_servers()).set("compression.type", "zstd");
        let folder = Folder::new();
        // The mock waits this long for a member that has left.
        folder.write("client.properties", "session.timeout.ms=4000\nheartbeat.interval.ms=300");
        Self { producer: config.set("enable.idempotence", "true").create().unwrap(), mock, folder }
    }

    pub(super) fn url(&self, topic: &str) -> String {
        format!("kafka://{}/{topic}", self.mock.bootstrap_servers())
    }

    /// A member of the group `g`, which writes to `rows`.
    pub(super) fn verifier(&self, topic: &str, options: &str) -> Running {
        let (input, out) = (self.url(topic), self.url("rows"));
        let usual = "--trust ca.oer --group g --kafka-config client.properties";
        Running::start(&self.folder, &format!("verify {usual} {options} {input} --out {out}"))
    }

    pub(super) fn send<'a>(&self, records: impl IntoIterator<Item = BaseRecord<'a, [u8], [u8]>>) {
        records.into_iter().for_each(|it| self.producer.send(it).map_err(|it| it.0).unwrap());
        self.producer.flush(PATIENCE).unwrap();
    }

    /// Deals them out to the partitions of `in` in turn. `first` is the serial number of the first.
    pub(super) fn send_json(&self, traffic: &[Heard], first: usize, partitions: usize) {
        let texts: Vec<_> =
            (first..).zip(traffic).map(|(serial, it)| (serial, it.json(serial))).collect();
        self.send(
            texts
                .iter()
                .map(|(serial, text)| record((serial % partitions) as i32, text.as_bytes())),
        );
    }

    fn consumer(&self) -> BaseConsumer {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", self.mock.bootstrap_servers()).set("group.id", "g");
        config.set("enable.auto.commit", "false").create().unwrap()
    }

    /// The first `count` records of a topic.
    #[track_caller]
    pub(super) fn read(&self, topic: &str, partitions: i32, count: usize) -> Vec<OwnedMessage> {
        let consumer = self.consumer();
        let mut list = TopicPartitionList::new();
        list.add_partition_range(topic, 0, partitions - 1);
        list.set_all_offsets(Offset::Beginning).and_then(|()| consumer.assign(&list)).unwrap();
        let records =
            std::iter::from_fn(|| consumer.poll(PATIENCE)).flatten().map(|it| it.detach());
        let records: Vec<_> = records.take(count).collect();
        assert_eq!(records.len(), count);
        records
    }

    #[track_caller]
    pub(super) fn rows(&self, count: usize) -> Vec<Value> {
        let row = |record: OwnedMessage| {
            let row: Value = serde_json::from_slice(record.payload().unwrap()).unwrap();
            assert_eq!(record.key(), row["signer"].as_str().map(str::as_bytes));
            row
        };
        self.read("rows", 1, count).into_iter().map(row).collect()
    }

    /// The group's offset in the first partition of `in`.
    pub(super) fn committed(&self) -> i64 {
        let mut list = TopicPartitionList::new();
        list.add_partition("in", 0);
        let list = self.consumer().committed_offsets(list, PATIENCE).unwrap();
        list.elements()[0].offset().to_raw().unwrap().max(0)
    }

    #[track_caller]
    pub(super) fn wait_for_commit(&self, offset: usize) {
        let start = Instant::now();
        while self.committed() != offset as i64 {
            assert!(start.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

pub(super) fn record(partition: i32, value: &[u8]) -> BaseRecord<'_, [u8], [u8]> {
    BaseRecord::to("in").partition(partition).payload(value)
}
