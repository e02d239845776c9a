//! What librdkafka's callbacks report about one client.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientContext, Statistics, TopicPartitionList};
use wayseal_service::{Monitor, Notes};

use crate::Topic;

/// A connection that is only being made again is no trouble.
const AWAY_AFTER: Duration = Duration::from_millis(900);
const BETWEEN_REMARKS: Duration = Duration::from_secs(60);

/// The group takes all partitions from a member before it gives out any.
pub(crate) enum Rebalance {
    Given(Vec<i32>),
    Taken,
}

#[derive(Default)]
pub(crate) struct Reports {
    /// Since when no broker has been connected.
    pub(crate) down_since: Option<Instant>,
    is_away: bool,
    last_error: String,
    last_remark: Option<Instant>,
    /// The offset behind the last record of each of the topic's partitions, as far as it is known.
    pub(crate) ends: HashMap<i32, i64>,
    /// They wait for the reader's answer, since it has rows to store first.
    pub(crate) rebalances: VecDeque<Rebalance>,
    /// Its client is being closed, or was left behind.
    pub(crate) is_retired: bool,
    /// The first record that could not be stored.
    pub(crate) failure: Option<KafkaError>,
}

pub(crate) struct Link {
    role: &'static str,
    pub(crate) topic: Topic,
    monitor: Monitor,
    notes: Notes,
    reports: Mutex<Reports>,
    /// The records of each of two lots that were sent and are not yet stored.
    pub(crate) unconfirmed: [AtomicU64; 2],
}

impl Link {
    pub(crate) fn new(role: &'static str, topic: Topic, monitor: Monitor, notes: Notes) -> Self {
        let (reports, unconfirmed) = Default::default();
        Self { role, topic, monitor, notes, reports, unconfirmed }
    }

    pub(crate) fn reports(&self) -> MutexGuard<'_, Reports> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// From now on it reports nothing, and takes no partition.
    pub(crate) fn retire(&self) {
        self.reports().is_retired = true;
        self.monitor.set_trouble(self.role, None);
    }

    /// Passes on at most one remark a minute.
    pub(crate) fn remark(&self, remark: impl std::fmt::Display) {
        let mut reports = self.reports();
        if reports.last_remark.is_none_or(|it| it.elapsed() > BETWEEN_REMARKS) {
            reports.last_remark = Some(Instant::now());
            drop(reports);
            (self.notes)(format!("{}: {remark}", self.topic));
        }
    }
}

impl ClientContext for Link {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        // Such as records that the broker deleted before they were read.
        if facility == "OFFSET" {
            (self.notes)(format!("{}: {message}", self.topic));
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        use RDKafkaErrorCode::{AllBrokersDown, PartitionEOF};
        match error.rdkafka_error_code() {
            Some(PartitionEOF) => {}
            Some(AllBrokersDown) => _ = self.reports().down_since.get_or_insert_with(Instant::now),
            _ => self.reports().last_error = reason.into(),
        }
    }

    fn stats(&self, statistics: Statistics) {
        let mut reports = self.reports();
        if reports.is_retired {
            return;
        }
        let partitions = statistics.topics.get(&self.topic.name).map(|it| it.partitions.values());
        let partitions = partitions.into_iter().flatten().filter(|it| it.partition >= 0);
        reports.ends = partitions.map(|it| (it.partition, it.ls_offset)).collect();
        let is_connected = statistics.brokers.values().any(|it| it.state == "UP");
        reports.down_since = reports.down_since.or(Some(Instant::now())).filter(|_| !is_connected);
        let is_away = reports.down_since.is_some_and(|it| it.elapsed() > AWAY_AFTER);
        let has_changed = std::mem::replace(&mut reports.is_away, is_away) != is_away;
        let cause = if reports.last_error.is_empty() { "no answer" } else { &reports.last_error };
        let trouble = is_away.then(|| format!("{}: waiting for a broker: {cause}", self.topic));
        drop(reports);
        self.monitor.set_trouble(self.role, trouble.clone());
        if has_changed {
            (self.notes)(trouble.unwrap_or_else(|| format!("{}: a broker is back", self.topic)));
        }
    }
}

impl ConsumerContext for Link {
    fn rebalance(
        &self,
        consumer: &BaseConsumer<Self>,
        kind: RDKafkaRespErr,
        partitions: &mut TopicPartitionList,
    ) {
        if self.reports().is_retired {
            let _ = consumer.unassign();
            return;
        }
        let numbers = partitions.elements().iter().map(|it| it.partition()).collect();
        self.reports().rebalances.push_back(match kind {
            RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS => Rebalance::Given(numbers),
            _ => Rebalance::Taken,
        });
    }
}

impl ProducerContext for Link {
    /// The record's lot.
    type DeliveryOpaque = usize;

    fn delivery(&self, result: &DeliveryResult<'_>, lot: usize) {
        match result {
            Ok(_) => _ = self.unconfirmed[lot].fetch_sub(1, SeqCst),
            Err((error, _)) => _ = self.reports().failure.get_or_insert_with(|| error.clone()),
        }
    }
}
