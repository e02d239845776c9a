//! V2X traffic that a radio forwards in UDP. No port is standard, so the content decides.

use std::net::SocketAddr;

use etherparse::{IpNumber, LaxIpSlice};
use wayseal::Verdict;
use wayseal::wire::Spdu;

use super::{geonetworking, wsmp};
use crate::{Address, Frame};

const UDP_HEADER_LEN: usize = 8;
/// Radios leave up to this much padding or checksum after a message.
const MAX_TRAILER_LEN: usize = 4;

pub(super) fn in_ip(packet: &[u8]) -> Frame<'_> {
    let body = LaxIpSlice::from_slice(packet).ok().and_then(|(ip, _)| {
        let payload = Some(ip.payload()).filter(|payload| payload.ip_number == IpNumber::UDP)?;
        let body = datagram(payload.payload.get(UDP_HEADER_LEN..)?)?;
        let port = u16::from_be_bytes(*payload.payload.first_chunk()?);
        let sender = Address::Ip(SocketAddr::new(ip.source_addr(), port));
        Some(
            if payload.fragmented {
                Frame::skipped(Verdict::Unsupported, "a message in IP fragments")
            } else {
                body
            }
            .sent_by(Some(sender)),
        )
    });
    body.unwrap_or_else(|| Frame::skipped(Verdict::NotV2x, "IP traffic without a V2X message"))
}

/// Other protocols must not pass for damaged V2X, so this asks for more evidence than a file does.
pub(crate) fn datagram(bytes: &[u8]) -> Option<Frame<'_>> {
    let fills =
        |len: usize, available: &[u8]| (len..=len + MAX_TRAILER_LEN).contains(&available.len());
    let holds_spdu = |bytes: &[u8]| {
        matches!(bytes, [3, 0x81, 0..=2, 0x40, 3, ..])
            || Spdu::parse(bytes).is_ok_and(|spdu| fills(spdu.bytes.len(), bytes))
    };
    let is_secured_geonetworking =
        || matches!(bytes, [0x02 | 0x12, _, _, _, rest @ ..] if holds_spdu(rest));
    if holds_spdu(bytes) {
        Some(Frame::spdu(bytes, None))
    } else if is_secured_geonetworking() || geonetworking::is_unsecured(bytes) {
        Some(geonetworking::body(bytes))
    } else {
        let wsm = wsmp::may_begin(bytes).then(|| wsmp::parse(bytes).ok())??;
        (holds_spdu(wsm.data) || (wsm.len > 0 && fills(wsm.len, wsm.data)))
            .then(|| wsmp::body(bytes))
    }
}
