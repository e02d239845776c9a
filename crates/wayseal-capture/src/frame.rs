//! One item of an input.

use std::borrow::Cow;
use std::fmt;
use std::net::{IpAddr, SocketAddr};

use wayseal::{Time, Verdict};

use crate::Address;

/// Ring-signed messages have no standard, so they travel under a PSID for testing.
pub const RING_PSID: u32 = 127;

/// A captured frame, a log record, a line of hex, or one of several SPDUs back to back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// From 1, as Wireshark numbers frames. Blank lines and comments have no number.
    pub item: u64,
    /// When it was captured, if the input says.
    pub time: Option<Time>,
    /// The key for replay histories. It differs between the interfaces of one capture, also between
    /// those that have the same number in different sections.
    pub interface: u64,
    pub(crate) interface_number: u32,
    /// The transmitter of the innermost V2X frame if that is known, and otherwise the UDP sender.
    pub source: Option<Address>,
    /// The receiving unit that passed it on over IP. Its port is left out, since that may change.
    pub unit: Option<IpAddr>,
    /// The part of its input that it came from, such as a topic's partition. Most have only part 0.
    pub part: u32,
    /// What is left when the framing is taken off.
    pub body: Body<'a>,
    /// The application's bytes, if no SPDU protects them: a WSM's data, a bare J2735 MessageFrame,
    /// or unsecured GeoNetworking from its common header on. Otherwise it is empty.
    pub unsigned: &'a [u8],
}

impl<'a> Frame<'a> {
    /// A frame on interface 0, which has no number yet.
    pub fn new(time: Option<Time>, body: Body<'a>) -> Self {
        Self {
            item: 0,
            time,
            interface: 0,
            interface_number: 0,
            source: None,
            unit: None,
            part: 0,
            body,
            unsigned: &[],
        }
    }

    /// The number that Wireshark shows for its interface. It is 0 in any input but pcapng.
    pub fn interface_number(&self) -> u32 {
        self.interface_number
    }

    pub(crate) fn of(body: Body<'a>) -> Self {
        Self::new(None, body)
    }

    pub(crate) fn spdu(bytes: &'a [u8], wsmp_psid: Option<u32>) -> Self {
        Self::of(Body::Spdu { bytes, wsmp_psid })
    }

    pub(crate) fn skipped(verdict: Verdict, reason: impl Into<Cow<'static, str>>) -> Self {
        Self::of(Body::Skipped(Skipped::new(verdict, reason)))
    }

    pub(crate) fn without_spdu(unsigned: &'a [u8], reason: &'static str) -> Self {
        Self { unsigned, ..Self::skipped(Verdict::Unsigned, reason) }
    }

    /// An inner layer knows better, so its address stays.
    pub(crate) fn sent_by(mut self, source: Option<Address>) -> Self {
        self.source = self.source.or(source);
        self
    }

    pub(crate) fn in_datagram_from(self, sender: SocketAddr) -> Self {
        // A socket for both families shows an IPv4 sender as an IPv6 address.
        let sender = SocketAddr::new(sender.ip().to_canonical(), sender.port());
        Self { unit: self.unit.or(Some(sender.ip())), ..self.sent_by(Some(Address::Ip(sender))) }
    }

    /// Names the unit that heard it, as a broker's record does.
    pub fn heard_by(self, unit: Option<IpAddr>) -> Self {
        let unit = unit.map(|it| it.to_canonical());
        Self { unit: unit.or(self.unit), ..self.sent_by(unit.map(Address::Host)) }
    }
}

/// What a frame carries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Body<'a> {
    /// Bytes where an SPDU belongs. They have not been parsed, and padding may follow.
    Spdu {
        /// From the SPDU's first byte on.
        bytes: &'a [u8],
        /// The PSID of the WSMP header, if there was one.
        wsmp_psid: Option<u32>,
    },
    /// Bytes where a ring-signed message belongs: a WSM for [`RING_PSID`], or a line of hex.
    Ring(&'a [u8]),
    /// A bare certificate, which only hex text and binary files hold.
    Certificate(&'a [u8]),
    /// Anything else.
    Skipped(Skipped),
}

/// Why a frame has no SPDU to verify. It displays as the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    verdict: Verdict,
    reason: Cow<'static, str>,
}

impl Skipped {
    /// `verdict` should be one of those that [`Self::verdict`] names.
    pub fn new(verdict: Verdict, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { verdict, reason: reason.into() }
    }

    /// `not_v2x`, `unsigned`, `malformed` or `unsupported`.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}
