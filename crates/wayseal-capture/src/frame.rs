//! One item of an input.

use std::borrow::Cow;
use std::fmt;

use wayseal::{Time, Verdict};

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
    /// Differs between the interfaces of one capture.
    pub interface: u64,
    /// What is left when the framing is taken off.
    pub body: Body<'a>,
}

impl<'a> Frame<'a> {
    /// A frame on interface 0, which has no number yet.
    pub fn new(time: Option<Time>, body: Body<'a>) -> Self {
        Self { item: 0, time, interface: 0, body }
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

impl<'a> Body<'a> {
    pub(crate) fn spdu(bytes: &'a [u8]) -> Self {
        Self::Spdu { bytes, wsmp_psid: None }
    }

    pub(crate) fn skipped(verdict: Verdict, reason: impl Into<Cow<'static, str>>) -> Self {
        Self::Skipped(Skipped::new(verdict, reason))
    }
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
