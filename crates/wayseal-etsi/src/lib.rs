//! Every field of an ETSI message, as JSON, through `c-its-parser`.
//!
//! Its decoders take minutes to optimise. In a crate of their own, all cores can share that work.

use serde_json::Value;
use wayseal_payload::MessageType;

/// Every field of `message`, which starts with its ItsPduHeader. `None` for a type or a version that
/// has no decoder here, and for a message that does not decode.
pub fn in_full(kind: MessageType, message: &[u8]) -> Option<Value> {
    use c_its_parser::standards::*;

    // The library's own `decode` would link every one of its codecs.
    fn fields<T: rasn::Decode + rasn::Encode>(message: &[u8]) -> Option<Value> {
        let decoded: T = rasn::uper::decode(message).ok()?;
        serde_json::from_str(&rasn::jer::encode(&decoded).ok()?).ok()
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
