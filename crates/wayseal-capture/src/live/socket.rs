//! Datagrams, as radios forward them.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::mpsc::TrySendError;
use std::time::{Duration, Instant};

use socket2::{Domain, InterfaceIndexOrAddress, SockRef, Socket, Type};
use wayseal::Verdict;

use super::{Arrival, BATCH_FRAMES, Batches, Control, Live, STOP_CHECK, now};
use crate::link::datagram::{self, Datagram};
use crate::{Frame, Frames};

/// The system may grant less.
const SOCKET_BUFFER: usize = 16 << 20;
/// While a batch fills, the socket is emptied this often, instead of waking for each datagram.
const NAP: Duration = Duration::from_millis(1);
const KERNEL_CHECK: Duration = Duration::from_millis(500);
/// Beside its bytes, Linux charges a socket's buffer more than this for each datagram.
const DATAGRAM_OVERHEAD: usize = 256;

/// Binds `address`. A multicast group is joined on every interface that allows it, and its port is
/// shared with other programs, such as a V2X stack on the same machine.
pub fn listen(address: SocketAddr) -> io::Result<UdpSocket> {
    if !address.ip().is_multicast() {
        return UdpSocket::bind(address);
    }
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    socket.set_reuse_address(true)?;
    #[cfg(unix)]
    socket.set_reuse_port(true)?;
    socket.bind(&address.into())?;
    let join = |interface: u32| match address.ip() {
        IpAddr::V4(group) => {
            socket.join_multicast_v4_n(&group, &InterfaceIndexOrAddress::Index(interface))
        }
        IpAddr::V6(group) => socket.join_multicast_v6(&group, interface),
    };
    // 0 is the interface that the routing table names. It comes first, since memberships are few.
    let mut joined = join(0);
    for interface in if_addrs::get_if_addrs()? {
        joined = joined.or(join(interface.index.unwrap_or(0)));
    }
    joined.map(|()| socket.into())
}

impl Live {
    /// Each datagram is a frame, and is timed by the system's clock. Under overload, whole batches are dropped unless the consumer
    /// [sheds](Arrival::shed_if_overloaded) enough.
    pub fn socket(socket: UdpSocket, max_wait: Duration, control: &Control) -> io::Result<Self> {
        // A smaller buffer only means earlier drops, which are counted.
        let _ = SockRef::from(&socket).set_recv_buffer_size(SOCKET_BUFFER);
        socket.set_read_timeout(Some(STOP_CHECK))?;
        let may_drop = Some(control.clone());
        let control = control.clone();
        let buffer = vec![0; 1 << 16];
        let mut listener = Listener {
            socket,
            control,
            buffer,
            batch: Frames::default(),
            items: 0,
            kernel_drops: 0,
        };
        let read = move |batches| Ok(listener.run(max_wait, &batches)?);
        Ok(Self { read: Box::new(read), is_timed_on_arrival: true, may_drop, name: String::new() })
    }
}

struct Listener {
    socket: UdpSocket,
    control: Control,
    buffer: Vec<u8>,
    batch: Frames,
    items: u64,
    kernel_drops: u64,
}

impl Listener {
    fn run(&mut self, max_wait: Duration, batches: &Batches) -> io::Result<()> {
        let mut last_check = Instant::now();
        while !self.control.is_stopped() {
            if last_check.elapsed() > KERNEL_CHECK {
                self.count_kernel_drops();
                last_check = Instant::now();
            }
            // What was held back is overdue, and is offered again after a nap.
            let mut wait = NAP;
            if self.batch.is_empty() {
                self.socket.set_nonblocking(false)?;
                if self.receive()?.is_none() {
                    continue;
                }
                wait = max_wait;
            }
            self.fill(wait)?;
            // Behind a backlog it would only wait, and a larger batch is faster to verify.
            if batches.has_backlog() && !self.batch.is_full(BATCH_FRAMES) {
                continue;
            }
            match batches.offer(std::mem::take(&mut self.batch)) {
                Ok(()) => {}
                Err(TrySendError::Disconnected(_)) => return Ok(()),
                Err(TrySendError::Full(Arrival { frames: batch, .. }))
                    if batch.is_full(BATCH_FRAMES) =>
                {
                    self.control.count_dropped(batch.len() as u64);
                }
                Err(TrySendError::Full(Arrival { frames: batch, .. })) => self.batch = batch,
            }
        }
        self.drain(batches)
    }

    /// Hands over all that had arrived by the stop. The buffer's size bounds that, so a flood
    /// cannot keep it going.
    fn drain(&mut self, batches: &Batches) -> io::Result<()> {
        self.count_kernel_drops();
        self.socket.set_nonblocking(true)?;
        let mut queued = SockRef::from(&self.socket).recv_buffer_size()?;
        while queued > 0
            && let Some(len) = self.receive()?
        {
            queued = queued.saturating_sub(len + DATAGRAM_OVERHEAD);
            if self.batch.is_full(BATCH_FRAMES)
                && !batches.send(std::mem::take(&mut self.batch), true)
            {
                break;
            }
        }
        batches.send(std::mem::take(&mut self.batch), true);
        Ok(())
    }

    fn fill(&mut self, wait: Duration) -> io::Result<()> {
        let start = Instant::now();
        self.socket.set_nonblocking(true)?;
        while !self.batch.is_full(BATCH_FRAMES) && start.elapsed() < wait.max(NAP) {
            if self.receive()?.is_none() {
                let left = wait.saturating_sub(start.elapsed());
                if left < NAP / 2 || self.control.is_stopped() {
                    break;
                }
                std::thread::sleep(left.min(NAP) - NAP / 4);
            }
        }
        Ok(())
    }

    /// The length of the datagram, if there was one.
    fn receive(&mut self) -> io::Result<Option<usize>> {
        let (len, sender) = match self.socket.recv_from(&mut self.buffer) {
            Ok(received) => received,
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        self.items += 1;
        let Datagram { frame, forwardable } =
            datagram::read(&self.buffer[..len]).unwrap_or_else(|| {
                let frame = Frame::skipped(Verdict::NotV2x, "a datagram without a V2X message");
                Datagram { frame, forwardable: &[] }
            });
        let frame = Frame { item: self.items, time: Some(now()), ..frame.in_datagram_from(sender) };
        self.batch.push_received(frame, forwardable);
        Ok(Some(len))
    }

    fn count_kernel_drops(&mut self) {
        let total = super::drops::of(&self.socket).unwrap_or(0).max(self.kernel_drops);
        self.control.count_dropped(total - std::mem::replace(&mut self.kernel_drops, total));
    }
}
