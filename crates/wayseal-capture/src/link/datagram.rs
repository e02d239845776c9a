//! The message of a UDP datagram, and how much of the datagram may be sent on.

use super::{evidence, search, unframed};
use crate::{Body, Frame};

pub(crate) struct Datagram<'a> {
    pub(crate) frame: Frame<'a>,
    /// The SPDU with its known headers. It is empty if no more than the SPDU may be sent on.
    pub(crate) forwardable: &'a [u8],
}

/// `None` if it holds no V2X message.
pub(crate) fn read(bytes: &[u8]) -> Option<Datagram<'_>> {
    let Some(known) = evidence::packet(bytes) else {
        // Around a message that had to be searched for lie bytes that nothing has checked.
        let found = unframed::evident_ring(bytes)
            .or_else(|| search::only_message(bytes))
            .or_else(|| unframed::ring(bytes));
        return found.map(|frame| Datagram { frame, forwardable: &[] });
    };
    let (frame, end) = search::alone(known, bytes);
    let is_spdu = |frame: &Frame| matches!(frame.body, Body::Spdu { .. });
    let packet = &bytes[..end.filter(|_| is_spdu(&frame)).unwrap_or(0)];
    // A WSM whose length counts the bytes that were cut off would arrive damaged.
    let is_whole =
        packet.len() == bytes.len() || evidence::packet(packet).as_ref().is_some_and(is_spdu);
    Some(Datagram { frame, forwardable: if is_whole { packet } else { &[] } })
}
