//! Which times a server accepts, and that it accepts no request twice.

use std::time::Duration;

use wayseal::wire::Validity;
use wayseal::{Time, ec};
use wayseal_pki::{Period, Pki};

use crate::{Refusal, Result};

pub(crate) const WINDOW: Duration = Duration::from_secs(300);
pub(crate) const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
/// Nothing is issued that starts later than this, or lasts longer.
pub(crate) const HORIZON: Duration = WEEK.saturating_mul(157);

pub(crate) fn check_time(generated: Option<Time>, now: Time) -> Result<Time> {
    match generated.ok_or(Refusal::Incomplete)? {
        time if time + WINDOW < now => Err(Refusal::Stale.into()),
        time if time > now + WINDOW => Err(Refusal::Future.into()),
        time => Ok(time),
    }
}

/// Lets a request pass once, whose signature has been verified.
pub(crate) fn admit(
    pki: &Pki,
    to_be_signed: &[u8],
    signature: ec::Signature,
    generated: Option<Time>,
    now: Time,
) -> Result<()> {
    let until = check_time(generated, now)? + WINDOW;
    // Anyone can change the rest of a signature, but only its signer can change `r`.
    let is_new = pki.note_request(&[signature.r.x(), to_be_signed].concat(), until, now)?;
    Ok(is_new.then_some(()).ok_or(Refusal::Replayed)?)
}

/// The period of certificates that a device may have.
pub(crate) fn period(
    pki: &Pki,
    validity: Validity,
    longest: Duration,
    now: Time,
) -> Result<Period> {
    let Validity { start, end } = validity;
    let is_allowed = end > now.max(start)
        && end <= start + longest
        && start + 2 * WEEK > now
        && start <= now + HORIZON;
    Ok(pki.calendar().period(validity).ok().filter(|_| is_allowed).ok_or(Refusal::Validity)?)
}
