//! Asking neighbours for an authority's certificate out of band, as IEEE 1609.2 has it.

use core::time::Duration;

use wayseal_ec::rand_core::CryptoRng;

use crate::wire::{self, BufferTooSmall, Certificate, MAX_CHAIN_LEN, SliceSink};
use crate::{Reason, Report, SignatureStatus, Time};

/// No request is repeated within this time, and answers are spread over it.
const BACK_OFF: Duration = Duration::from_millis(250);
/// A station answers only for an authority that it has signed under this lately.
const IN_USE: Duration = Duration::from_secs(60);
const ENOUGH_ANSWERS: u8 = 3;
/// More wait until their senders are heard again.
const MAX_REQUESTS: usize = 8;

#[derive(Clone, Copy)]
struct Request {
    id: [u8; 3],
    /// When anybody last asked.
    asked: Option<Time>,
    /// Whether this station lacks it, and has not just overheard the request.
    is_lacked: bool,
    /// Whether a message has needed it since this station last asked.
    is_wanted: bool,
}

#[derive(Clone, Copy)]
struct Own<'c> {
    certificate: Certificate<'c>,
    id: [u8; 3],
    used: Time,
    /// When to answer, and how many other answers were heard.
    answer: Option<(Time, u8)>,
}

/// Out-of-band certificate requests, which are the way of the US. It needs no heap.
///
/// A request rides in a signed message's header. Its answer is an unsigned PDU of its own, under
/// [`psid::CERTIFICATE_DISTRIBUTION`](crate::psid::CERTIFICATE_DISTRIBUTION).
pub struct Learning<'c> {
    authorities: &'c [Certificate<'c>],
    in_use: heapless::Vec<Own<'c>, MAX_CHAIN_LEN>,
    requests: heapless::Vec<Request, MAX_REQUESTS>,
}

fn is_recent(time: Time, now: Time, span: Duration) -> bool {
    time <= now && now < time + span
}

impl<'c> Learning<'c> {
    /// `authorities` are those above the station's own certificates.
    pub fn new(authorities: &'c [Certificate<'c>]) -> Self {
        Self { authorities, in_use: heapless::Vec::new(), requests: heapless::Vec::new() }
    }

    /// Takes note of a received message: of the issuer that it lacked, and of what it asked for.
    pub fn observe(&mut self, report: &Report, now: Time, rng: &mut dyn CryptoRng) {
        let Some(claims) =
            report.claims().filter(|_| report.signature() != SignatureStatus::Invalid)
        else {
            return;
        };
        if let Some(id) = claims.learning_request {
            if let Some(request) = self.request_for(id, false, now) {
                request.asked = Some(now);
            }
            let is_asked_for = |it: &&mut Own| it.id == id && is_recent(it.used, now, IN_USE);
            if let Some(own) = self.in_use.iter_mut().find(is_asked_for) {
                let delay = Duration::from_micros(rng.next_u64() % BACK_OFF.as_micros() as u64);
                own.answer.get_or_insert((now + delay, 0));
            }
        }
        if let Err(Reason::UnknownIssuer { id }) = report.verified()
            && let Some(request) = self.request_for(id.id3(), true, now)
        {
            request.is_lacked = true;
            request.is_wanted = true;
        }
    }

    /// Call this for each message that is to be signed under `signer`, and put the result into
    /// [`Outgoing::learning_request`](crate::Outgoing::learning_request).
    pub fn request(&mut self, signer: &Certificate, now: Time) -> Option<[u8; 3]> {
        self.note_use(signer, now);
        let is_due = |it: &&mut Request| {
            it.is_wanted && it.asked.is_none_or(|asked| !is_recent(asked, now, BACK_OFF))
        };
        // The one that has waited longest, so that an id which nobody answers holds up no other.
        let request = self.requests.iter_mut().filter(is_due).min_by_key(|it| it.asked)?;
        *request = Request { asked: Some(now), is_wanted: false, ..*request };
        Some(request.id)
    }

    /// Writes an answer to `out`, if one is due. Call it at least as often as the station sends.
    pub fn answer<'o>(
        &mut self,
        now: Time,
        out: &'o mut [u8],
    ) -> Result<Option<&'o mut [u8]>, BufferTooSmall> {
        let is_due = |it: &&mut Own| it.answer.is_some_and(|(due, _)| due <= now);
        let Some(own) = self.in_use.iter_mut().find(is_due) else { return Ok(None) };
        let mut sink = SliceSink::new(out);
        wire::write_peer_certificates(&[own.certificate], &mut sink);
        let pdu = sink.finish()?;
        own.answer = None;
        Ok(Some(pdu))
    }

    /// Takes note of another station's answer. Returns those of its certificates that this station
    /// lacked, for [`Receiver::learn`](crate::Receiver::learn).
    pub fn observe_answer<'p>(
        &mut self,
        pdu: &'p [u8],
    ) -> impl Iterator<Item = Certificate<'p>> + use<'p> {
        let mut lacked = heapless::Vec::<Certificate, MAX_CHAIN_LEN>::new();
        for certificate in wire::peer_certificates(pdu).iter().flat_map(|all| all.iter()) {
            let id = certificate.id().id3();
            for own in self.in_use.iter_mut().filter(|it| it.certificate == certificate) {
                let heard = own.answer.map(|(due, heard)| (due, heard + 1));
                own.answer = heard.filter(|&(_, heard)| heard < ENOUGH_ANSWERS);
            }
            if let Some(position) = self.requests.iter().position(|it| it.id == id)
                && self.requests.swap_remove(position).is_lacked
            {
                let _ = lacked.push(certificate);
            }
        }
        lacked.into_iter()
    }

    /// With no room left, it takes the place of a request that is no longer waited on. One
    /// that this station lacks also displaces any that was only overheard.
    fn request_for(&mut self, id: [u8; 3], is_lacked: bool, now: Time) -> Option<&mut Request> {
        if !self.requests.iter().any(|it| it.id == id) {
            let is_spent = |it: &Request| {
                let is_awaited = it.asked.is_some_and(|asked| is_recent(asked, now, 2 * BACK_OFF));
                !(it.is_wanted || is_awaited) || is_lacked && !it.is_lacked
            };
            if self.requests.is_full() {
                self.requests.swap_remove(self.requests.iter().position(is_spent)?);
            }
            self.requests
                .push(Request { id, asked: None, is_lacked: false, is_wanted: false })
                .ok()?;
        }
        self.requests.iter_mut().find(|it| it.id == id)
    }

    fn note_use(&mut self, signer: &Certificate, now: Time) {
        self.in_use.retain(|it| is_recent(it.used, now, IN_USE));
        let mut next = signer.issuer().id();
        for _ in 0..MAX_CHAIN_LEN {
            let Some(id) = next else { return };
            if let Some(own) = self.in_use.iter_mut().find(|it| it.id == id.id3()) {
                own.used = now;
                next = own.certificate.issuer().id();
                continue;
            }
            let Some(&certificate) = self.authorities.iter().find(|it| it.id() == id) else {
                return;
            };
            let _ = self.in_use.push(Own { certificate, id: id.id3(), used: now, answer: None });
            next = certificate.issuer().id();
        }
    }
}
