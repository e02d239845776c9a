//! What the clients of both protocols share.

use wayseal::Time;
use wayseal::wire::Certificate;
use wayseal_pki::{Calendar, Held, Order, Period, Permit, Profile, Wallet};

use crate::freshness::WEEK;
use crate::{Error, Reply, Request, Result, Rng, Transport};

/// A credential is replaced this many weeks before it ends.
const RENEWAL_WEEKS: u32 = 12;
const QUOTED_CHARS: usize = 200;

pub(crate) struct Session<'a> {
    pub(crate) root: Certificate<'a>,
    pub(crate) url: &'a str,
    pub(crate) clock: &'a dyn Fn() -> Time,
    pub(crate) renews: bool,
    pub(crate) transport: &'a mut dyn Transport,
    pub(crate) rng: Rng<'a>,
}

/// A refusal by HTTP's status.
pub(crate) fn denial(what: &'static str, reply: &Reply) -> Error {
    let code = reply.error_code.clone().unwrap_or_else(|| format!("HTTP {}", reply.status));
    let text = str::from_utf8(&reply.body).unwrap_or_default().lines().next().unwrap_or_default();
    let text = String::from_iter(text.chars().take(QUOTED_CHARS));
    Error::Denied { what, code: if text.is_empty() { code } else { format!("{code} ({text})") } }
}

impl Session<'_> {
    pub(crate) fn now(&self) -> Time {
        (self.clock)()
    }

    /// The body of a reply that says that all is well.
    pub(crate) fn ask(&mut self, what: &'static str, request: &Request) -> Result<Vec<u8>> {
        let reply = self.transport.exchange(what, request)?;
        if (200..300).contains(&reply.status) { Ok(reply.body) } else { Err(denial(what, &reply)) }
    }

    pub(crate) fn get(&mut self, what: &'static str, path: &str) -> Result<Vec<u8>> {
        self.ask(what, &Request::get(format!("{}{path}", self.url)))
    }

    /// The wallet's credential if that is current, and whether it is time for another.
    pub(crate) fn credential_of(&self, wallet: &Wallet) -> Result<(Option<Held>, bool)> {
        let Some(held) = wallet.enrolment()? else { return Ok((None, true)) };
        let end = Certificate::parse(&held.certificate)?.validity().end;
        let now = self.now();
        Ok(((now < end).then_some(held), self.renews || end < now + WEEK * RENEWAL_WEEKS))
    }

    pub(crate) fn periods(&self, order: &Order, profile: Profile) -> Result<Vec<Period>> {
        let periods = order.periods(Calendar::SCMS, profile)?;
        if periods.first().is_some_and(|it| it.validity.end <= self.now()) {
            return Err(Error::Invalid("the first certificates would have expired already"));
        }
        Ok(periods)
    }
}

/// An authority may change what was asked for, but a certificate without its applications is of no use.
pub(crate) fn check_permits(certificate: &[u8], permits: &[Permit]) -> Result<()> {
    let certificate = Certificate::parse(certificate)?;
    match permits.iter().find(|it| certificate.permission_for(it.psid).is_none()) {
        Some(Permit { psid, .. }) => {
            Err(Error::untrusted("certificate", format_args!("it lacks PSID {psid}")))
        }
        None => Ok(()),
    }
}
