//! A record on its way from one topic to the other.

use rdkafka::Message;
use rdkafka::error::KafkaResult;
use rdkafka::message::{BorrowedHeaders, BorrowedMessage, Header, OwnedHeaders};
use wayseal::wire::{Certificate, Signer, Spdu};
use wayseal::{HashedId8, Time};
use wayseal_capture::{Body, Frame};

use crate::header;
use crate::intake::record_of;
use crate::outbox::{Outbox, is_too_long};
use crate::rows::key_of;

fn signer_of(frame: &Frame) -> Option<HashedId8> {
    match frame.body {
        Body::Certificate(bytes) => Some(Certificate::parse(bytes).ok()?.id()),
        Body::Spdu { bytes, .. } => match Spdu::parse(bytes).ok()?.signed()?.signer {
            Signer::Digest(id) => Some(id),
            other => Some(other.certificate()?.id()),
        },
        _ => None,
    }
}

/// A record as it came, but for its key.
pub(super) struct Parcel {
    key: Option<Vec<u8>>,
    value: Option<Vec<u8>>,
    headers: Option<OwnedHeaders>,
    timestamp: Option<i64>,
}

impl Parcel {
    /// Also returns when its message was heard.
    pub(super) fn of(message: &BorrowedMessage) -> (Option<Time>, Self) {
        let record = record_of(message);
        let key = signer_of(&record.frame()).map(|it| key_of(it).into());
        let parcel = Self {
            key: key.or_else(|| message.key().map(Into::into)),
            value: message.payload().map(Into::into),
            headers: message.headers().map(BorrowedHeaders::detach),
            timestamp: message.timestamp().to_millis(),
        };
        (record.time, parcel)
    }

    /// `origin` says where it was read.
    pub(super) fn send(self, outbox: &Outbox, origin: &str) -> KafkaResult<()> {
        let with_origin = |headers: Option<OwnedHeaders>| {
            let header = Header { key: &header::ORIGIN.to_string_lossy(), value: Some(origin) };
            outbox.record().headers(headers.unwrap_or_default().insert(header))
        };
        let mut record = with_origin(self.headers);
        record.key = self.key.as_deref();
        record.payload = self.value.as_deref();
        record.timestamp = self.timestamp;
        match outbox.send(record) {
            // No message is that long, and one record must not stop all others for good.
            Err(error) if is_too_long(&error) => {
                outbox
                    .link()
                    .remark(format!("{origin} is too long, and goes on without its value"));
                outbox.send(with_origin(None))
            }
            other => other,
        }
    }
}
