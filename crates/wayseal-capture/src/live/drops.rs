//! How many datagrams the kernel has dropped because a socket's buffer was full.

use std::net::UdpSocket;

#[cfg(target_os = "linux")]
pub(super) fn of(socket: &UdpSocket) -> Option<u64> {
    use nix::{getsockopt_impl, libc, sockopt_impl};

    // Unlike SO_RXQ_OVFL, this also counts the drops after the last datagram that was queued.
    sockopt_impl!(MemoryInfo, GetOnly, libc::SOL_SOCKET, libc::SO_MEMINFO, [u32; 9]);
    let counters = nix::sys::socket::getsockopt(socket, MemoryInfo).ok()?;
    Some(counters[libc::SK_MEMINFO_DROPS as usize].into())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn of(_: &UdpSocket) -> Option<u64> {
    None
}
