//! The Ieee1609Dot2Peer2PeerPDU, in which one station sends authorities' certificates to others.

use super::reader::Reader;
use super::{Certificate, List, MAX_CHAIN_LEN, Sink};

/// No extension, version 1, and the alternative `caCerts`.
const OPENING: [u8; 3] = [0, 1, 0x80];

/// The certificates of such a PDU, which are not yet to be trusted. `None` for anything else.
pub fn peer_certificates(pdu: &[u8]) -> Option<List<'_, Certificate<'_>>> {
    let all: List<Certificate> = Reader::new(pdu.strip_prefix(&OPENING)?).get().ok()?;
    (all.len() <= MAX_CHAIN_LEN).then_some(all)
}

pub(crate) fn write_peer_certificates(certificates: &[Certificate], sink: &mut dyn Sink) {
    sink.put(&OPENING);
    sink.list(certificates, |sink, certificate| sink.put(certificate.as_bytes()));
}
