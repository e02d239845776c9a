//! From a link-layer frame down to the SPDU.

pub(crate) mod content;
pub(crate) mod cooked;
pub(crate) mod datagram;
mod ethernet;
pub(crate) mod evidence;
pub(crate) mod geonetworking;
mod ip;
pub(crate) mod search;
pub(crate) mod unframed;
mod wlan;
pub(crate) mod wsmp;

use wayseal::Verdict;

use crate::packet::Packet;
use crate::{Body, Frame};
use cooked::Cooked;

pub(crate) const ETHERNET: u16 = 1;
const WLAN: u16 = 105;
const RADIOTAP: u16 = 127;
const BSD_LOOPBACK: u16 = 0;
const RAW_IP: [u16; 3] = [101, 228, 229];

pub(crate) fn frame<'a>(packet: &Packet<'a>) -> Frame<'a> {
    let Packet { link_type, data, .. } = *packet;
    let mut device = 0;
    let frame = match link_type {
        _ if packet.has_bad_checksum => Some(wlan::damaged()),
        ETHERNET => ethernet::body(data),
        WLAN => wlan::body(data),
        RADIOTAP => wlan::radiotap_body(data),
        cooked::VERSION_1 | cooked::VERSION_2 => {
            Cooked::parse(link_type, data).and_then(|cooked| {
                device = cooked.device;
                match cooked.hardware {
                    cooked::WLAN_HARDWARE => wlan::body(cooked.payload),
                    cooked::RADIOTAP_HARDWARE => wlan::radiotap_body(cooked.payload),
                    _ => ethernet::of_type(cooked.protocol, cooked.payload, cooked.sender),
                }
            })
        }
        BSD_LOOPBACK => data.get(4..).map(ip::body),
        _ if RAW_IP.contains(&link_type) => Some(ip::body(data)),
        _ => search::only_message(data).or_else(|| {
            Some(Frame::skipped(Verdict::Unsupported, format!("link type {link_type}")))
        }),
    };
    let mut frame = frame.unwrap_or_else(|| {
        Frame::skipped(Verdict::Malformed, "cut short in the link-layer header")
    });
    if data.len() < packet.original_len as usize && !packet.has_bad_checksum {
        frame = after_snap(frame, packet);
    }
    frame.time = packet.time;
    frame.interface = u64::from(packet.interface_key) << 32 | u64::from(device);
    frame.interface_number = packet.interface_number;
    frame
}

/// Names the snap length where it has, or may have, cost a message.
#[cold]
fn after_snap<'a>(frame: Frame<'a>, packet: &Packet) -> Frame<'a> {
    let cut = || {
        let (original, kept) = (packet.original_len, packet.data.len());
        format!("the capture's snap length cut the frame from {original} bytes to {kept}")
    };
    match &frame.body {
        Body::Skipped(why) if why.verdict() == Verdict::NotV2x => {
            Frame::skipped(Verdict::NotV2x, format!("{why}, but {}", cut())).sent_by(frame.source)
        }
        _ if lacks_its_end(&frame, packet) => Frame::skipped(Verdict::Malformed, cut()),
        _ => frame,
    }
}

/// Whether the bytes that the capture left out belong to a message.
fn lacks_its_end(frame: &Frame, packet: &Packet) -> bool {
    let end = content::message_end(frame, packet.data);
    match &frame.body {
        // Unsecured GeoNetworking runs to the end of whatever is there.
        Body::Skipped(why) if why.verdict() == Verdict::Unsigned => {
            let missing = packet.original_len as usize - packet.data.len();
            end.is_none_or(|end| end == packet.data.len()) && missing > evidence::MAX_TRAILER_LEN
        }
        Body::Skipped(why) => why.verdict() == Verdict::Malformed,
        _ => end.is_none(),
    }
}
