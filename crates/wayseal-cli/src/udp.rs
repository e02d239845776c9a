//! Addresses of the form `udp://HOST:PORT`, and sending to them.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use anyhow::{Context, Result};

const SCHEME: &str = "udp://";
pub(crate) const MAX_DATAGRAM_LEN: usize = 65_507;

pub(crate) fn is_address(text: &str) -> bool {
    text.get(..SCHEME.len()).is_some_and(|start| start.eq_ignore_ascii_case(SCHEME))
}

pub(crate) fn parse_address(text: &str) -> Result<SocketAddr> {
    let place = if is_address(text) { &text[SCHEME.len()..] } else { text };
    // Radios speak IPv4, so that is what `localhost` should mean.
    let found = place
        .trim_end_matches('/')
        .to_socket_addrs()
        .ok()
        .and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.with_context(|| format!("{text} is no address, such as udp://127.0.0.1:9000"))
}

/// It is not connected, so it does not matter whether anybody listens yet.
pub(crate) struct Outlet {
    socket: UdpSocket,
    to: SocketAddr,
}

impl Outlet {
    pub(crate) fn new(to: SocketAddr) -> io::Result<Self> {
        let any: IpAddr =
            if to.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let socket = UdpSocket::bind((any, 0))?;
        socket.set_broadcast(true).map(|()| Self { socket, to })
    }

    pub(crate) fn send(&self, datagram: &[u8]) -> io::Result<()> {
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("udp://{}: {error}", self.to));
        self.socket.send_to(datagram, self.to).map(drop).map_err(named)
    }
}
