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

/// The library's own `decode` would link every one of its codecs.
#[cfg(feature = "etsi-in-full")]
fn in_full(kind: MessageType, message: &[u8]) -> Option<Value> {
    use c_its_parser::standards::*;

    fn fields<T: etsi_rasn::Decode + etsi_rasn::Encode>(message: &[u8]) -> Option<Value> {
        let decoded: T = etsi_rasn::uper::decode(message).ok()?;
        serde_json::from_str(&etsi_rasn::jer::encode(&decoded).ok()?).ok()
    }

    // Version 1 of some has another layout, which would be shown with shifted fields.
    let decode = match (kind, message.first()?) {
        (MessageType::Cam, 2) => fields::<cam_1_4_1::cam_pdu_descriptions::CAM>,
        (MessageType::Denm, 2) => fields::<denm_2_2_1::denm_pdu_description::DENM>,
        (MessageType::Cpm, 2) => {
            fields::<cpm_2_1_1::cpm_pdu_descriptions::CollectivePerceptionMessage>
        }
        (MessageType::Ivim, 2) => fields::<ivim_2_2_1::ivim_pdu_descriptions::IVIM>,
        (MessageType::Spatem, 1 | 2) => fields::<spatem_2_2_1::spatem_pdu_descriptions::SPATEM>,
        (MessageType::Mapem, 1 | 2) => fields::<mapem_2_2_1::mapem_pdu_descriptions::MAPEM>,
        (MessageType::Srem, 1 | 2) => fields::<srem_2_2_1::srem_pdu_descriptions::SREM>,
        (MessageType::Ssem, 1 | 2) => fields::<ssem_2_2_1::ssem_pdu_descriptions::SSEM>,
        _ => return None,
    };
    decode(message)
}

#[cfg(not(feature = "etsi-in-full"))]
fn in_full(_: MessageType, _: &[u8]) -> Option<Value> {
    None
}
