//! CAN frames in a capture.

use std::time::Duration;

use super::frame::{ERROR_FLAG, EXTENDED, Frame, FrameType, Parsed};
use crate::link::cooked::Cooked;
use crate::packet::{ByteOrder, Packet};

const LINK_TYPE: u16 = 227;
/// The protocols of a cooked header.
const CLASSIC: u16 = 0x0c;
const FLEXIBLE: u16 = 0x0d;
const EXTRA_LONG: u16 = 0x0e;

const REMOTE_FLAG: u32 = 1 << 30;
const ID_MASK: u32 = ERROR_FLAG - 1;
const FD_FLAG: u8 = 0x04;
const XL_FLAG: u8 = 0x80;
/// Older captures mark CAN FD only by this length.
const FD_PACKET_LEN: u32 = 72;
const CUT_SHORT: &str = "has fewer bytes than its length says";

/// `None` is other traffic. `name` is that of the packet's interface, and `order` that of its file.
pub(super) fn parse(
    packet: &Packet,
    name: Option<&str>,
    order: ByteOrder,
) -> Option<Parsed<Frame>> {
    let cooked = Cooked::parse(packet.link_type, packet.data);
    let content = match &cooked {
        None if packet.link_type == LINK_TYPE => content(
            packet.data,
            [ByteOrder::Big, ByteOrder::Little],
            packet.original_len == FD_PACKET_LEN,
        ),
        Some(Cooked {
            protocol: protocol @ (CLASSIC | FLEXIBLE | EXTRA_LONG), payload, ..
        }) => content(payload, [order; 2], *protocol == FLEXIBLE),
        _ => return None,
    };
    let bus = match (cooked.map_or(0, |cooked| cooked.device), name) {
        (_, Some(name)) if !["any", ""].contains(&name) => name.replace(' ', "_"),
        (0, _) => format!("can{}", packet.interface_number),
        (device, _) => format!("if{device}"),
    };
    let micros = packet.time.and_then(|time| time.to_unix_micros().try_into().ok());
    let time = Duration::from_micros(micros.unwrap_or(0));
    let frame = content.map(|(id, kind, data)| Frame { time, bus, id, kind, data: data.to_vec() });
    Some(frame.ok_or(CUT_SHORT).and_then(Frame::checked))
}

/// The byte orders are that of the ID, and that of CAN XL's other fields.
fn content(
    bytes: &[u8],
    [id_order, order]: [ByteOrder; 2],
    is_fd: bool,
) -> Option<(u32, FrameType, &[u8])> {
    let (&[_, _, _, _, len, flags, ..], data) = bytes.split_first_chunk::<8>()?;
    let word = id_order.word(bytes, 0);
    if len & XL_FLAG != 0 {
        let data = data.get(4..)?.get(..order.half_word(bytes, 6).into())?;
        let acceptance = order.word(bytes, 8);
        let kind =
            FrameType::Xl { network: (word >> 16) as u8, flags: len, data_type: flags, acceptance };
        return Some((word & 0x7ff, kind, data));
    }
    let id = if word & EXTENDED != 0 { word & (EXTENDED | ID_MASK) } else { word & 0x7ff };
    let data = data.get(..len.into());
    // In older captures the flags of a classic frame are whatever the memory held.
    let is_marked_fd = flags & FD_FLAG != 0 && flags < 8 && bytes[6..8] == [0, 0];
    Some(if word & ERROR_FLAG != 0 {
        (word & ID_MASK, FrameType::Error, data?)
    } else if is_fd || is_marked_fd || len > 8 {
        (id, FrameType::Fd(flags & 3), data?)
    } else if word & REMOTE_FLAG != 0 {
        (id, FrameType::Remote(len), &[])
    } else {
        (id, FrameType::Classic, data?)
    })
}
