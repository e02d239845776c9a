//! A payload as a JSON value.

use serde_json::{Value, json};
use wayseal::payload::{self, MessageType};

/// `None` unless it is a known message.
pub(super) fn message(data: &[u8]) -> Option<Value> {
    let contents = payload::read(data)?;
    let position = contents.position.map(|it| it.degrees());
    Some(json!({
        "type": contents.kind.name(),
        "station": contents.station,
        "latitude": position.map(|(latitude, _)| latitude),
        "longitude": position.map(|(_, longitude)| longitude),
        "speed": contents.metres_per_second(),
        "heading": contents.heading_degrees(),
        "fields": payload::etsi_message(data).and_then(|it| in_full(contents.kind, it)),
    }))
}

#[cfg(feature = "etsi-in-full")]
fn in_full(kind: MessageType, message: &[u8]) -> Option<Value> {
    use c_its_parser::{EncodingRules, Headers};

    // The decoder would take the first version of these for the second, and shift their fields.
    let has_other_layout = matches!(kind, MessageType::Cam | MessageType::Denm);
    if !matches!((message.first()?, has_other_layout), (2, _) | (1, false)) {
        return None;
    }
    let decoded = c_its_parser::de::decode(message, Headers::None).ok()?;
    serde_json::from_slice(&decoded.encode(EncodingRules::JER).ok()?).ok()
}

#[cfg(not(feature = "etsi-in-full"))]
fn in_full(_: MessageType, _: &[u8]) -> Option<Value> {
    None
}
