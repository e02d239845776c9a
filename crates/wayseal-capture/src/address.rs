//! Where a frame came from.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

/// The sender of a frame, as its headers name it. No signature covers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// A radio's address. It displays as `02:00:00:00:00:01`.
    Mac([u8; 6]),
    /// The sender of a UDP datagram. It displays as `192.0.2.1:4000`.
    Ip(SocketAddr),
    /// The unit that a broker's record names. It displays as `192.0.2.1`.
    Host(IpAddr),
}

impl Address {
    /// The MAC address at `offset` of a header, if the header is that long.
    pub(crate) fn mac_at(header: &[u8], offset: usize) -> Option<Self> {
        header.get(offset..)?.first_chunk().copied().map(Self::Mac)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mac([a, b, c, d, e, f]) => {
                write!(out, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{f:02x}")
            }
            Self::Ip(address) => address.fmt(out),
            Self::Host(address) => address.fmt(out),
        }
    }
}
