//! Which messages of a bus fit beside a signature, and the load that signing them adds.

use wayseal_capture::can::{BitRates, Message, format_id};
use wayseal_pairing::can::{FRAME_LEN, payload_capacity};
use wayseal_pairing::{CurveId, on_curve};
use wayseal_verify::{Column, RowFormat, Style, Value, fields};

/// What signing does to one message of a DBC file.
#[non_exhaustive]
pub struct MessageFit<'a> {
    /// The message as it is sent today.
    pub message: &'a Message,
    /// How much longer it holds the bus. `None` if it does not fit.
    pub added_seconds: Option<f64>,
    /// The share of the bus's time that this adds, if the message is periodic too.
    pub added_load: Option<f64>,
}

fields! {
    MessageFit<'_>, |fit| {
        id: Value::Text(&format_id(fit.message.id)),
        name: Value::Text(&fit.message.name),
        bytes: fit.message.len as u64,
        fits: fit.added_seconds.is_some(),
        cycle_ms: fit.message.cycle_ms,
        added_us: fit.added_seconds.map(|it| (it * 1e7).round() / 10.0),
        added_percent: fit.added_load.map(|it| (it * 1e5).round() / 1000.0),
    }
}

impl MessageFit<'_> {
    /// How to write these as rows.
    pub fn format(style: Style) -> RowFormat {
        let widths = [
            ("id", 8),
            ("bytes", 5),
            ("fits", 5),
            ("cycle_ms", 8),
            ("added_us", 8),
            ("added_percent", 13),
            ("name", 0),
        ];
        RowFormat::new(style, widths.map(|(name, width)| Column::new(name, width)))
    }
}

/// What signing does to a whole bus.
#[non_exhaustive]
pub struct BusFit<'a> {
    /// The most bytes that fit beside a signature.
    pub limit: usize,
    /// Each message, in the order given.
    pub messages: Vec<MessageFit<'a>>,
    /// The share of the bus's time that the periodic messages take without signatures.
    pub load: f64,
    /// The same once those that fit are signed.
    pub signed_load: f64,
}

impl<'a> BusFit<'a> {
    /// For signatures on `curve`.
    pub fn of(messages: &'a [Message], curve: CurveId, rates: BitRates) -> Self {
        let limit = on_curve!(curve, C => payload_capacity::<C>());
        let fit = |message: &'a Message| {
            let signed = (message.len <= limit).then(|| message.in_fd_frame(FRAME_LEN));
            let added_seconds =
                signed.as_ref().map(|it| it.seconds_on_bus(rates) - message.seconds_on_bus(rates));
            let added_load = signed.and_then(|it| Some(it.load(rates)? - message.load(rates)?));
            MessageFit { message, added_seconds, added_load }
        };
        let load: f64 = messages.iter().filter_map(|it| it.load(rates)).sum();
        let messages: Vec<_> = messages.iter().map(fit).collect();
        let added: f64 = messages.iter().filter_map(|it| it.added_load).sum();
        Self { limit, messages, load, signed_load: load + added }
    }
}
