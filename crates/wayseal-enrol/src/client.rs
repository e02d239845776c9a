//! A device that enrols and fills its wallet.

use wayseal::wire::Certificate;
use wayseal::{Time, psid};
use wayseal_pki::{Order, Wallet};

use crate::session::Session;
use crate::{Authorities, Result, Rng, Transport, etsi, scms};

/// What a [`Client::fetch`] did.
#[non_exhaustive]
pub struct Fetched {
    /// Whether it got an enrolment credential.
    pub has_enrolled: bool,
    /// How many certificates are new in the wallet.
    pub certificates: usize,
    /// What it takes to verify them.
    pub authorities: Authorities,
}

/// It speaks ETSI TS 102 941 if its root may sign trust lists, and otherwise IEEE 1609.2.1.
#[non_exhaustive]
pub struct Client<'a> {
    /// All that it trusts.
    pub root: Certificate<'a>,
    /// Europe's distribution centre, or the place of an SCMS's `/v3/`.
    pub url: &'a str,
    /// Gives the present time.
    pub clock: &'a dyn Fn() -> Time,
    /// Whether to replace an enrolment credential that has more than twelve weeks left.
    pub renews: bool,
}

impl<'a> Client<'a> {
    /// One that renews its credential only when that is due.
    pub fn new(root: Certificate<'a>, url: &'a str, clock: &'a dyn Fn() -> Time) -> Self {
        Self { root, url, clock, renews: false }
    }

    /// Enrols if it must, and gets those certificates of `order` that the wallet lacks. Each is
    /// checked and stored as it comes, so a call that was cut short can be repeated.
    pub fn fetch(
        &self,
        wallet: &mut Wallet,
        order: &Order,
        transport: &mut dyn Transport,
        rng: Rng,
    ) -> Result<Fetched> {
        wallet.device()?;
        let url = self.url.trim_end_matches('/');
        let session = &mut Session {
            root: self.root,
            url,
            clock: self.clock,
            renews: self.renews,
            transport,
            rng,
        };
        let fetch = if self.root.permission_for(psid::TRUST_LIST).is_some() {
            etsi::fetch
        } else {
            scms::fetch
        };
        let before = wallet.count()?;
        let (has_enrolled, authorities) = fetch(session, wallet, order)?;
        Ok(Fetched {
            has_enrolled,
            certificates: wallet.count()?.saturating_sub(before),
            authorities,
        })
    }
}
