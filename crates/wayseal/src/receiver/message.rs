//! What a receiver is given to verify.

use crate::Time;

/// A received SPDU, and how it arrived.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Message<'m> {
    /// The SPDU. Bytes after its end are ignored.
    pub bytes: &'m [u8],
    /// The receiver's clock. Without one, freshness is not checked and a warning says so.
    pub now: Option<Time>,
    /// Replay is judged for each channel apart, since two radios may hear one message. 0 at first.
    pub channel: u32,
    /// The PSID in the WSMP header, if there was one. It must be the signed one.
    pub wsmp_psid: Option<u32>,
}

impl<'m> Message<'m> {
    /// A message on channel 0.
    pub fn new(bytes: &'m [u8], now: Option<Time>) -> Self {
        Self { bytes, now, channel: 0, wsmp_psid: None }
    }
}
