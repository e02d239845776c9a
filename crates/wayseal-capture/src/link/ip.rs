//! V2X traffic that a radio forwards over IP. No port is standard, so the content decides.

use std::net::SocketAddr;

use etherparse::{IpNumber, LaxIpSlice};
use wayseal::Verdict;

use super::content::message_end;
use super::{datagram, search};
use crate::{Body, Frame};

const UDP_HEADER_LEN: usize = 8;

pub(super) fn body(packet: &[u8]) -> Frame<'_> {
    message(packet)
        .unwrap_or_else(|| Frame::skipped(Verdict::NotV2x, "IP traffic without a V2X message"))
}

fn message(packet: &[u8]) -> Option<Frame<'_>> {
    let (ip, _) = LaxIpSlice::from_slice(packet).ok()?;
    let payload = ip.payload();
    let frame = match payload.ip_number {
        IpNumber::UDP => {
            let (&[high, low, ..], bytes) =
                payload.payload.split_first_chunk::<UDP_HEADER_LEN>()?;
            let sender = SocketAddr::new(ip.source_addr(), u16::from_be_bytes([high, low]));
            datagram::read(bytes)?.frame.in_datagram_from(sender)
        }
        // An error report quotes a datagram that the capture already has.
        IpNumber::ICMP | IpNumber::IPV6_ICMP => return None,
        IpNumber::TCP => in_segment(payload.payload)?,
        _ => search::only_message(payload.payload)?,
    };
    Some(if payload.fragmented {
        Frame::skipped(Verdict::Unsupported, "a message in IP fragments")
    } else {
        frame
    })
}

/// A stream is cut anywhere, which is no fault of the message.
fn in_segment(segment: &[u8]) -> Option<Frame<'_>> {
    let frame = search::only_message(segment)?;
    let is_partial = match &frame.body {
        Body::Skipped(skipped) => skipped.verdict() == Verdict::Malformed,
        _ => message_end(&frame, segment).is_none(),
    };
    Some(if is_partial {
        Frame::skipped(Verdict::Unsupported, "a message that is not whole in its TCP segment")
    } else {
        frame
    })
}
