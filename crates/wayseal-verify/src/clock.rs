//! The time that freshness is judged by.

use wayseal::Time;
use wayseal_capture::live;

/// What "now" is when freshness is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// Each frame's capture time. An input without times is treated as with `Message`.
    Capture,
    /// Each message's own generation time, so that freshness is not checked.
    Message,
    /// The system's clock, which runs on while the input is read.
    System,
    /// One instant for all frames.
    Fixed(Time),
}

impl Clock {
    /// The time to judge a frame by, given when it was captured.
    pub fn now(self, captured: Option<Time>) -> Option<Time> {
        match self {
            Self::Capture => captured,
            Self::Message => None,
            Self::System => Some(live::now()),
            Self::Fixed(now) => Some(now),
        }
    }
}
