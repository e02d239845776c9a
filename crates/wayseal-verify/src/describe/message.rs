//! A payload as a JSON value.

use serde_json::{Value, json};
use wayseal::payload;
#[cfg(feature = "etsi-in-full")]
use wayseal_etsi::in_full;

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

#[cfg(not(feature = "etsi-in-full"))]
fn in_full(_: payload::MessageType, _: &[u8]) -> Option<Value> {
    None
}
