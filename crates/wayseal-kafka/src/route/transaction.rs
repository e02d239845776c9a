//! Committing a transaction, on a thread of its own.
//!
//! If the broker dies at the wrong moment, librdkafka's call that adds the offsets never returns,
//! whatever its timeout. The router must be able to leave that call behind.

use std::io;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rdkafka::TopicPartitionList;
use rdkafka::consumer::ConsumerGroupMetadata;
use rdkafka::error::KafkaResult;
use rdkafka::producer::Producer;

use crate::outbox::Outbox;

/// After this long, new clients take over.
pub(super) const COMMIT_TIME: Duration = Duration::from_secs(15);

/// The outcome arrives on the channel, if ever.
pub(super) fn start_commit(
    outbox: &Outbox,
    offsets: TopicPartitionList,
    group: ConsumerGroupMetadata,
) -> io::Result<Receiver<KafkaResult<()>>> {
    let (sender, outcome) = channel();
    let outbox = outbox.clone();
    let commit = move || {
        outbox.producer.send_offsets_to_transaction(&offsets, &group, COMMIT_TIME)?;
        // The client's own wait looks only ten times a second.
        outbox.wait()?;
        outbox.producer.commit_transaction(COMMIT_TIME)
    };
    std::thread::Builder::new().spawn(move || sender.send(commit())).map(|_| outcome)
}
