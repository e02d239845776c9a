//! From GeoNetworking's common header, through BTP, to the header of an ETSI message.

use crate::bits::Bits;
use crate::contents::ETSI_WEST;
use crate::{Contents, MessageType, cam, denm, intersection};

const COMMON_HEADER_LEN: usize = 8;

/// The port, and what follows BTP's header. The packet's own length field is not heeded, since a
/// stack that ignores it would deliver what lies beyond.
fn transport(packet: &[u8]) -> Option<(u16, &[u8])> {
    // BTP-A or BTP-B.
    let [0x10..0x30, header_type, ..] = *packet else { return None };
    let extended_header_len = match header_type >> 4 {
        // To one station.
        2 => 48,
        // To one, or to all, in an area.
        3 | 4 => 44,
        // To all within some hops.
        5 => 28,
        _ => return None,
    };
    let (&[high, low, ..], message) =
        packet.get(COMMON_HEADER_LEN + extended_header_len..)?.split_first_chunk::<4>()?;
    Some((u16::from_be_bytes([high, low]), message))
}

/// The message within a GeoNetworking packet, for a decoder that reads all of it.
pub fn etsi_message(packet: &[u8]) -> Option<&[u8]> {
    transport(packet).map(|(_, message)| message)
}

pub(crate) fn read(packet: &[u8]) -> Option<Contents> {
    let (port, message) = transport(packet)?;
    let (&[version, id, a, b, c, d], body) = message.split_first_chunk()?;
    let (kind, delivered_as) = MessageType::of_etsi_id(id, port)?;
    let station = Some(u32::from_be_bytes([a, b, c, d]));
    let read_as = |is_first_version| {
        let mut contents = Contents { delivered_as, station, ..Contents::new(kind) };
        let bits = &mut Bits::new(body);
        match kind {
            MessageType::Cam => cam::read(bits, is_first_version, &mut contents)?,
            MessageType::Denm => denm::read(bits, is_first_version, &mut contents),
            MessageType::Mapem => {
                intersection::read_map(bits, ETSI_WEST, &mut contents.position);
            }
            _ => {}
        }
        bits.is_whole().then_some(contents)
    };
    // What is no message of version 1 may still be one to a decoder that knows only version 2.
    (version == 1).then(|| read_as(true)).flatten().or_else(|| read_as(false))
}
