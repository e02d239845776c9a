//! Rows as Kafka records.

use std::{io, slice};

use rdkafka::error::{KafkaError, KafkaResult};
use wayseal::HashedId8;
use wayseal_service::Output;
use wayseal_verify::{Record, RowFormat, Style};

use crate::outbox::{Outbox, is_too_long};
use crate::{Clients, Error, Topic};

/// Few enough to stay in the cache until they are copied.
const ROWS_AT_ONCE: usize = 128;

/// A record's key: its signer's HashedId8, in hex.
pub(crate) fn key_of(signer: HashedId8) -> [u8; 16] {
    let mut key = [0; 16];
    // The lengths agree.
    let _ = hex::encode_to_slice(signer.0, &mut key);
    key
}

/// Writes each row as one JSON record, keyed by its signer.
pub struct RowWriter {
    outbox: Outbox,
    topic: Topic,
    format: RowFormat,
    text: Vec<u8>,
}

impl RowWriter {
    /// It connects in the background, and waits for a broker for as long as it takes.
    pub fn new(clients: &Clients, topic: Topic, with_payload: bool) -> Result<Self, Error> {
        let outbox = Outbox::new(clients, &topic, &[("message.timeout.ms", "0")])?;
        let format = Record::format(Style::Jsonl, with_payload);
        Ok(Self { outbox, topic, format, text: Vec::new() })
    }

    fn send(&self, record: &Record, row: &[u8]) -> KafkaResult<()> {
        let key = record.claims().and_then(|it| it.signer).map(key_of);
        let mut row = self.outbox.record().payload(row);
        row.key = key.as_ref().map(|it| &it[..]);
        self.outbox.send(row)
    }

    fn failure(&self, error: &KafkaError) -> io::Error {
        io::Error::other(Error::refused(&self.topic, error))
    }
}

impl Output for RowWriter {
    fn write(&mut self, records: &[Record]) -> io::Result<()> {
        self.outbox.check().map_err(|it| self.failure(&it))?;
        for records in records.chunks(ROWS_AT_ONCE) {
            self.text = self.format.render_in(std::mem::take(&mut self.text), records)?;
            let mut start = 0;
            for (record, end) in records.iter().zip(memchr::memchr_iter(b'\n', &self.text)) {
                let sent = match self.send(record, &self.text[start..end]) {
                    // One long payload must not stop the partition for good.
                    Err(error) if is_too_long(&error) => {
                        let format = self.format.clone().with_payload(false);
                        self.send(record, format.render(slice::from_ref(record))?.trim_ascii_end())
                    }
                    other => other,
                };
                sent.map_err(|it| self.failure(&it))?;
                start = end + 1;
            }
        }
        Ok(())
    }

    fn is_backed_up(&self) -> bool {
        self.outbox.is_backed_up()
    }

    fn seal(&mut self) {
        self.outbox.seal();
    }

    fn is_stored(&mut self) -> io::Result<bool> {
        self.outbox.check().map_err(|it| self.failure(&it))?;
        Ok(self.outbox.is_sealed_lot_stored())
    }

    /// After a stop, it gives up within ten seconds.
    fn finish(&mut self) -> io::Result<()> {
        match self.outbox.wait().map_err(|it| self.failure(&it))? {
            0 => Ok(()),
            rows => Err(io::Error::other(Error::Unconfirmed(rows, self.topic.to_string()))),
        }
    }
}
