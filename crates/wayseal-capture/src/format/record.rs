//! One record of a message broker: a raw message, or the JSON of the US DOT's pipeline (jpo-ode).

use std::borrow::Cow;
use std::net::IpAddr;

use data_encoding::HEXLOWER_PERMISSIVE;
use serde::Deserialize;
use wayseal::{Time, Verdict};

use crate::Frame;
use crate::link::unframed;

/// The name that every record of the pipeline has in it.
pub(super) const PIPELINE_MARK: &str = "\"odeReceivedAt\"";

#[derive(Deserialize)]
struct WithMetadata<'a> {
    #[serde(borrow)]
    metadata: Option<Metadata<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    ode_received_at: Option<Text<'a>>,
    #[serde(borrow)]
    origin_ip: Option<Text<'a>>,
    #[serde(borrow)]
    asn1: Option<Text<'a>>,
}

/// Inside an `Option`, serde borrows only through a type of its own.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// It is read apart, because in the decoded topics `data` has another shape.
#[derive(Deserialize)]
struct WithPayload<'a> {
    #[serde(borrow)]
    payload: Payload<'a>,
}

#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(borrow)]
    data: Data<'a>,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    bytes: Text<'a>,
}

/// A record of the pipeline that has a message's hex.
pub(super) struct PipelineRecord {
    pub(super) time: Option<Time>,
    pub(super) unit: Option<IpAddr>,
    /// Its bytes, or what is wrong with it.
    pub(super) message: Result<Vec<u8>, &'static str>,
}

impl PipelineRecord {
    /// `metadata.asn1` comes first, since some topics take the signature off their payload.
    pub(super) fn parse(json: &[u8]) -> Result<Self, String> {
        let WithMetadata { metadata } = serde_json::from_slice(json).map_err(|error| {
            let what = if error.is_data() { "not the pipeline's JSON" } else { "not JSON" };
            // The error's own text would quote the record.
            format!("is {what}, from line {}, column {}", error.line(), error.column())
        })?;
        let Metadata { ode_received_at, origin_ip, asn1 } = metadata.unwrap_or_default();
        let in_payload = || serde_json::from_slice(json).ok().map(|it: WithPayload| it.payload);
        let Text(hex) = (asn1.filter(|it| !it.0.is_empty()))
            .or_else(|| Some(in_payload()?.data.bytes))
            .ok_or("has neither metadata.asn1 nor payload.data.bytes")?;
        let time = ode_received_at.map(|it| it.0.parse::<jiff::Timestamp>()).transpose();
        let message = match time {
            Ok(_) => HEXLOWER_PERMISSIVE
                .decode(hex.trim().as_bytes())
                .or(Err("has a message that is not hex")),
            Err(_) => Err("has an odeReceivedAt that is no time with a zone"),
        };
        Ok(Self {
            time: time.ok().flatten().map(|it| Time::from_unix_micros(it.as_microsecond())),
            unit: origin_ip.and_then(|it| it.0.trim().parse().ok()),
            message,
        })
    }
}

/// One record of a message broker, with its JSON taken off.
pub struct BrokerRecord {
    /// When the message was heard, if the record says.
    pub time: Option<Time>,
    /// The unit that heard it, if the record says.
    pub unit: Option<IpAddr>,
    message: Result<Vec<u8>, String>,
}

impl BrokerRecord {
    /// Reads a raw message or the pipeline's JSON. Anything else makes a `malformed` frame.
    pub fn read(value: &[u8]) -> Self {
        let text = value.strip_prefix(b"\xef\xbb\xbf").unwrap_or(value).trim_ascii_start();
        let without_metadata = |message| Self { time: None, unit: None, message };
        if !text.starts_with(b"{") {
            return without_metadata(Ok(value.to_vec()));
        }
        match PipelineRecord::parse(text) {
            Ok(PipelineRecord { time, unit, message }) => {
                Self { time, unit, message: message.map_err(Into::into) }
            }
            Err(fault) => without_metadata(Err(fault)),
        }
    }

    /// Its frame, which has no number yet.
    pub fn frame(&self) -> Frame<'_> {
        let frame = match self.message.as_deref() {
            Ok([]) => Err("is empty"),
            Ok(bytes) => unframed::pasted(bytes).ok_or(unframed::NO_MESSAGE),
            Err(fault) => Err(&fault[..]),
        };
        let malformed = |fault| Frame::skipped(Verdict::Malformed, format!("the record {fault}"));
        Frame { time: self.time, ..frame.unwrap_or_else(malformed).heard_by(self.unit) }
    }
}
