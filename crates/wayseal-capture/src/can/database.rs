//! The messages of a DBC file, and the time that they take on a bus.

use std::collections::HashMap;

use can_dbc::{AttributeValue, Dbc};

use super::frame::{EXTENDED, FD_LENGTHS};
use crate::Error;

/// The place for signals that belong to no message.
const NO_MESSAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";

/// A message of a DBC file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// With [`EXTENDED`] set if it has 29 bits.
    pub id: u32,
    /// Its name.
    pub name: String,
    /// Its length in bytes.
    pub len: usize,
    /// Whether it is sent as CAN FD.
    pub is_fd: bool,
    /// Whether its data phase, as CAN FD, has the higher speed. Only `CANFD_BRS` says that it has not.
    pub switches_rate: bool,
    /// `GenMsgCycleTime`, if that makes it periodic.
    pub cycle_ms: Option<f64>,
}

/// A bus's speeds, in bits a second.
#[derive(Clone, Copy, Debug)]
pub struct BitRates {
    /// For arbitration, and for all of a classic frame.
    pub nominal: u32,
    /// For the data phase of CAN FD.
    pub data: u32,
}

/// The messages in the text of a DBC file.
pub fn read_database(text: &str) -> Result<Vec<Message>, Error> {
    let database = Dbc::try_from(text)
        .map_err(|error| Error::WrongKind(format!("not a DBC file: {error}")))?;
    let values = database.attribute_values_message.iter();
    let values: HashMap<_, _> =
        values.map(|it| ((it.message_id.raw(), it.name.as_str()), &it.value)).collect();
    let [cycle_time, frame_format, rate_switch] = ["GenMsgCycleTime", "VFrameFormat", "CANFD_BRS"]
        .map(|name| (name, database.attribute_default(name)));
    let messages = database.messages.iter().filter(|it| it.name != NO_MESSAGE).map(|message| {
        let id = message.id.raw();
        let len = usize::try_from(message.size).unwrap_or(usize::MAX);
        let attribute = |(name, default)| values.get(&(id, name)).copied().or(default);
        let is_fd = match attribute(frame_format) {
            Some(AttributeValue::String(name)) => name.ends_with("_FD"),
            // The places of StandardCAN_FD and ExtendedCAN_FD in Vector's list.
            other => matches!(other.and_then(number), Some(14.0 | 15.0)),
        };
        let cycle_ms = attribute(cycle_time).and_then(number).filter(|&cycle| cycle > 0.0);
        let switches_rate = attribute(rate_switch).and_then(number) != Some(0.0);
        let name = message.name.clone();
        Message { id, name, len, is_fd: is_fd || len > 8, switches_rate, cycle_ms }
    });
    Ok(messages.collect())
}

fn number(value: &AttributeValue) -> Option<f64> {
    match value {
        AttributeValue::Uint(number) => Some(*number as f64),
        AttributeValue::Int(number) => Some(*number as f64),
        AttributeValue::Double(number) => Some(*number),
        AttributeValue::String(text) => text.parse().ok(),
    }
}

impl Message {
    /// The same message in a CAN FD frame of `len` bytes.
    pub fn in_fd_frame(&self, len: usize) -> Self {
        Self { len, is_fd: true, ..self.clone() }
    }

    /// The longest that one frame holds the bus: with the most stuff bits, and the gap after it.
    pub fn seconds_on_bus(&self, rates: BitRates) -> f64 {
        // The CRC delimiter, the acknowledgement, the end of frame and the gap.
        const TRAILER: usize = 13;
        let stuffed = |bits: usize| bits + (bits - 1) / 4;
        let is_extended = self.id & EXTENDED != 0;
        let padded = FD_LENGTHS.into_iter().find(|&it| it >= self.len).unwrap_or(64);
        let bits = 8 * if self.len <= 8 { self.len } else { padded };
        let (slow, fast) = if self.is_fd {
            // The stuff count, the CRC, and their fixed stuff bits.
            let check = if bits > 128 { 4 + 21 + 7 } else { 4 + 17 + 6 };
            (stuffed(if is_extended { 36 } else { 17 }), stuffed(5 + bits) + check)
        } else {
            (stuffed(if is_extended { 54 } else { 34 } + bits), 0)
        };
        let data_rate = if self.switches_rate { rates.data } else { rates.nominal };
        (slow + TRAILER) as f64 / f64::from(rates.nominal) + fast as f64 / f64::from(data_rate)
    }

    /// Its share of the bus, if it is periodic.
    pub fn load(&self, rates: BitRates) -> Option<f64> {
        Some(self.seconds_on_bus(rates) * 1000.0 / self.cycle_ms?)
    }
}
