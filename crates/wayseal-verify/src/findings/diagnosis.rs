//! Findings about a whole run.

use std::fmt;

use wayseal::{FullStore, HashedId8};

use crate::text::{clock_offset, counted};

/// A finding about a whole run, from [`Summary::diagnoses`](crate::Summary::diagnoses). It displays
/// as a statement without a full stop, so that a caller can add its own remedy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Diagnosis {
    /// The chains of this many `messages` stop at the missing certificate `id`.
    UnknownIssuer { id: HashedId8, messages: u64 },
    /// The chains of this many `messages` end at the root `id`, which is no anchor.
    UntrustedRoot { id: HashedId8, messages: u64 },
    /// Most freshness failures come from senders that are this many `seconds` behind the clock, or
    /// if it is negative, ahead of it.
    ClockOffset { seconds: f64 },
    /// The clock of the sender `id` is always at least this many `seconds` behind or, if it is
    /// negative, ahead. As many `others` have a wrong clock too.
    SenderClock { id: HashedId8, seconds: f64, others: u64 },
    /// This many `messages` could not be judged because the `store` was full.
    FullStore { store: FullStore, messages: u64 },
    /// No revocation list covers the chains of this many valid `messages`.
    RevocationUnchecked { messages: u64 },
    /// There was no clock to compare this many `messages` with.
    FreshnessUnchecked { messages: u64 },
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let some = |count| counted(count, "message");
        match *self {
            Self::UnknownIssuer { id, messages } => {
                write!(f, "Issuer {id} is unknown ({})", some(messages))
            }
            Self::UntrustedRoot { id, messages } => {
                write!(f, "Root {id} is not trusted ({})", some(messages))
            }
            Self::ClockOffset { seconds } => {
                f.write_str("A clock offset explains the freshness failures: ")?;
                write!(f, "their senders are {}", clock_offset(seconds))
            }
            Self::SenderClock { id, seconds, others } => {
                write!(f, "Sender {id} is {}", clock_offset(seconds))?;
                match others {
                    0 => Ok(()),
                    _ => write!(f, ", and the time is off for {}", counted(others, "other sender")),
                }
            }
            Self::FullStore { store, messages } => {
                write!(f, "{} could not be judged because {store} was full", some(messages))
            }
            Self::RevocationUnchecked { messages } => {
                write!(f, "Revocation was not checked for {}", counted(messages, "valid message"))
            }
            Self::FreshnessUnchecked { messages } => {
                write!(f, "Freshness was not checked for {}", some(messages))
            }
        }
    }
}
