//! The authorities of one PKI, answering requests.

use wayseal::Time;
use wayseal_pki::{Pki, Profile};

use crate::exchange::MAX_REQUEST_LEN;
use crate::{Error, Reply, Request, Result, Rng, etsi, scms};

enum Protocol {
    Etsi(etsi::Server),
    Scms(scms::Server),
}

/// It speaks IEEE 1609.2.1 for a PKI of the US, and ETSI TS 102 941 for one of Europe.
pub struct Server {
    pki: Pki,
    protocol: Protocol,
}

impl Server {
    /// `url` is where devices reach it, which Europe's trust lists say.
    pub fn new(pki: Pki, url: &str) -> Result<Self> {
        let protocol = match pki.profile() {
            Profile::Us => Protocol::Scms(scms::Server::new(&pki)?),
            _ => Protocol::Etsi(etsi::Server::new(&pki, url.trim_end_matches('/'))?),
        };
        Ok(Self { pki, protocol })
    }

    /// Its PKI.
    pub fn pki(&self) -> &Pki {
        &self.pki
    }

    /// What a request changes is stored before this returns. One that is refused changes nothing.
    pub fn answer(&self, request: &Request, now: Time, rng: Rng) -> Reply {
        let body_len = request.body.as_ref().map_or(0, |(_, body)| body.len());
        if body_len.max(request.authorization.as_ref().map_or(0, String::len)) > MAX_REQUEST_LEN {
            return Reply::too_large();
        }
        let reply = match &self.protocol {
            Protocol::Etsi(server) => server.answer(&self.pki, request, now, rng),
            Protocol::Scms(server) => server.answer(&self.pki, request, now, rng),
        };
        reply.unwrap_or_else(|error| Reply::failure(&error))
    }

    /// The same for several, with one wait for the disk.
    pub fn answer_all(&self, requests: &[Request], now: Time, rng: Rng) -> Vec<Reply> {
        let replies = self.pki.atomically(|| {
            Ok::<_, Error>(requests.iter().map(|it| self.answer(it, now, rng)).collect())
        });
        replies.unwrap_or_else(|error| vec![Reply::failure(&error); requests.len()])
    }
}
