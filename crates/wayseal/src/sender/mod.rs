//! The sender: profiles, the certificate's schedule, and changes of pseudonym.

mod credential;
mod learning;
mod requests;

use core::time::Duration;

use wayseal_ec::SecretKey;
use wayseal_ec::rand_core::CryptoRng;
use zeroize::Zeroizing;

use crate::wire::{BufferTooSmall, Certificate, Location};
use crate::{HashAlgorithm, HashedId8, Report, Time, psid};
pub use credential::{Credential, Draft, Edition, KeyError, SigningKey};
pub use learning::Learning;
use requests::Requests;

const BSM_CERTIFICATE_PERIOD: Duration = Duration::from_millis(450);
const CAM_CERTIFICATE_PERIOD: Duration = Duration::from_secs(1);

/// Why nothing was signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SendError {
    #[error(transparent)]
    Buffer(#[from] BufferTooSmall),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error("{0} cannot be sent")]
    OutOfRange(&'static str),
    #[error("a DENM needs a generation location")]
    NeedsLocation,
    #[error("no certificate permits PSID {psid}")]
    NotPermitted { psid: u32 },
    #[error("no certificate is current at {now}: they ran out at {ran_out}")]
    RanOut { now: Time, ran_out: Time },
    #[error("no certificate is current at {now}: the first starts at {starts}")]
    NotYet { now: Time, starts: Time },
    #[error("the pseudonym that was announced cannot sign this message; ask for it again")]
    PseudonymChanged,
}

/// When to move to another pseudonym. One that is no longer valid is always left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PseudonymChange {
    /// After this long under one. The default is five minutes.
    After(Duration),
    /// After this many messages under one.
    AfterMessages(u32),
    /// Only by [`Sender::change_pseudonym`].
    OnRequest,
}

/// A message to sign. Its PSID selects the profile.
///
/// | PSID | the certificate is attached | location in the header |
/// |---|---|---|
/// | BSM | when 450 ms have passed since it last was | never |
/// | CAM | when 1 s has passed, or a neighbour needs it | never |
/// | DENM | always | required |
/// | others | always | if given |
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Outgoing<'a> {
    pub psid: u32,
    pub payload: &'a [u8],
    /// The generation time.
    pub now: Time,
    pub location: Option<Location>,
    /// It must be later than `now`. The profiles of BSMs, CAMs and DENMs have none, so a receiver
    /// may refuse such a message that does.
    pub expiry: Option<Time>,
    /// What [`Learning::request`] gives. CAMs and DENMs leave it out, since ETSI asks inline.
    pub learning_request: Option<[u8; 3]>,
}

impl<'a> Outgoing<'a> {
    /// Without a location.
    pub fn new(psid: u32, payload: &'a [u8], now: Time) -> Self {
        Self { psid, payload, now, location: None, expiry: None, learning_request: None }
    }
}

/// A signed message.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sent<'o> {
    /// The start of the buffer that was given.
    pub spdu: &'o [u8],
    /// The pseudonym that signed it. When this changes, so must every other identifier of the
    /// station, such as its MAC address, or the change hides nothing.
    pub signer: HashedId8,
}

/// Where a sender stands in its round of pseudonyms. Store it to go on after a restart.
#[derive(Clone, PartialEq, Eq)]
pub struct Rotation {
    /// Gives the order of this round. It is secret, since it links the pseudonyms.
    pub order_key: [u8; 16],
    /// The pseudonym in use.
    pub signer: HashedId8,
    /// When it was drawn.
    pub since: Time,
}

#[derive(Clone, Copy)]
struct Pseudonym {
    index: usize,
    since: Time,
    messages: u32,
    /// When its certificate was last attached to a BSM or a CAM.
    announced: Option<Time>,
}

/// Signs a station's messages under its pseudonyms, without a heap.
pub struct Sender<'c, K = SecretKey> {
    credentials: &'c [Credential<'c, K>],
    authorities: &'c [Certificate<'c>],
    change: PseudonymChange,
    current: Option<Pseudonym>,
    /// Shuffles the pseudonyms, so that a round draws each once and needs no list.
    order_key: Zeroizing<[u8; 16]>,
    is_change_requested: bool,
    /// The credential that the caller was told signs the next message.
    promised: Option<usize>,
    requests: Requests,
    edition: Edition,
}

impl<'c, K: SigningKey> Sender<'c, K> {
    /// `authorities` are the certificates that it will send to a neighbour who asks for one.
    pub fn new(credentials: &'c [Credential<'c, K>], authorities: &'c [Certificate<'c>]) -> Self {
        let change = PseudonymChange::After(Duration::from_secs(300));
        Self {
            credentials,
            authorities,
            change,
            current: None,
            order_key: Zeroizing::default(),
            is_change_requested: false,
            promised: None,
            requests: Requests::default(),
            edition: Edition::default(),
        }
    }

    /// Sets when to change pseudonym.
    pub fn set_pseudonym_change(&mut self, change: PseudonymChange) {
        self.change = change;
    }

    /// Sets the edition of IEEE 1609.2 whose header it writes.
    pub fn set_edition(&mut self, edition: Edition) {
        self.edition = edition;
    }

    /// Changes pseudonym at the next message, if another is current.
    pub fn change_pseudonym(&mut self) {
        self.is_change_requested = true;
    }

    /// Takes note of a received message, for the inline certificate requests of ETSI TS 103 097.
    /// The next CAMs ask for the certificates that it lacked, and carry those that it asked for.
    /// A new neighbour's CAM has the next one carry our own.
    pub fn observe(&mut self, report: &Report) {
        let own = self.current.map(|it| self.credentials[it.index].hash().id());
        self.requests.observe(report, own, self.authorities);
    }

    /// What [`Self::resume`] takes. It is `None` before the first pseudonym is drawn.
    pub fn rotation(&self) -> Option<Rotation> {
        self.current.map(|Pseudonym { index, since, .. }| Rotation {
            order_key: *self.order_key,
            signer: self.credentials[index].hash().id(),
            since,
        })
    }

    /// Goes on where an earlier sender with these credentials stood.
    pub fn resume(&mut self, rotation: &Rotation) {
        if self.rotation().as_ref() != Some(rotation) {
            let index = self.credentials.iter().position(|it| it.hash().id() == rotation.signer);
            let since = rotation.since;
            self.current =
                index.map(|index| Pseudonym { index, since, messages: 1, announced: None });
            *self.order_key = rotation.order_key;
        }
    }

    /// The credential that the next [`Self::sign`] uses. Ask before building each payload: when it
    /// changes, the payload's temporary ID and every other identifier must change with it.
    pub fn credential_for(
        &mut self,
        psid: u32,
        now: Time,
        rng: &mut dyn CryptoRng,
    ) -> Result<&'c Credential<'c, K>, SendError> {
        let pseudonym = self.pseudonym(psid, now, rng)?;
        self.promised = Some(pseudonym.index);
        Ok(&self.credentials[pseudonym.index])
    }

    /// Writes the signed SPDU to `out`.
    pub fn sign<'o>(
        &mut self,
        message: &Outgoing,
        rng: &mut dyn CryptoRng,
        out: &'o mut [u8],
    ) -> Result<Sent<'o>, SendError> {
        let Outgoing { psid, payload, now, location, expiry, learning_request } = *message;
        if psid == psid::DENM && location.is_none() {
            return Err(SendError::NeedsLocation);
        } else if expiry.is_some_and(|expiry| expiry <= now) {
            return Err(SendError::OutOfRange("a message that has expired"));
        }
        let mut pseudonym = if let Some(index) = self.promised {
            let promised =
                self.current.filter(|it| it.index == index && self.can_sign(index, psid, now));
            promised.ok_or(SendError::PseudonymChanged)?
        } else {
            self.pseudonym(psid, now, rng)?
        };
        let is_due =
            |period| pseudonym.announced.is_none_or(|last| now < last || now >= last + period);
        let mut draft = Draft {
            generation_time: Some(now),
            expiry_time: expiry,
            learning_request: learning_request.filter(|_| !matches!(psid, psid::CAM | psid::DENM)),
            edition: self.edition,
            ..Draft::new(psid, payload)
        };
        match psid {
            psid::BSM => draft.attach_certificate = is_due(BSM_CERTIFICATE_PERIOD),
            psid::CAM => {
                draft.attach_certificate =
                    is_due(CAM_CERTIFICATE_PERIOD) || self.requests.is_own_wanted;
                draft.inline_requests = &self.requests.lacking;
                // One certificate a message: the authority's waits while our own goes out.
                let answer = self.requests.answer.filter(|_| !draft.attach_certificate);
                draft.requested_certificate = answer.map(|index| self.authorities[index]);
            }
            _ => draft.location = location,
        }
        let credential = &self.credentials[pseudonym.index];
        let spdu = credential.sign(&draft, rng, out)?;

        if draft.attach_certificate && matches!(psid, psid::BSM | psid::CAM) {
            pseudonym.announced = Some(now);
        }
        if psid == psid::CAM {
            let has_answered = draft.requested_certificate.is_some();
            self.requests.sent(has_answered);
        }
        self.promised = None;
        self.current =
            Some(Pseudonym { messages: pseudonym.messages.saturating_add(1), ..pseudonym });
        Ok(Sent { spdu, signer: credential.hash().id() })
    }

    fn can_sign(&self, index: usize, psid: u32, now: Time) -> bool {
        let certificate = self.credentials[index].certificate();
        certificate.validity().contains(now) && certificate.permission_for(psid).is_some()
    }

    /// A credential's place in the round that `order_key` gives. Those that end first come first,
    /// so that a new week's are not mixed into the middle of a round.
    fn rank(&self, order_key: &[u8; 16], index: usize) -> (Time, u64) {
        let keyed = HashAlgorithm::Sha256.digest_of(|sink| {
            sink.put(order_key);
            sink.put(self.credentials[index].hash().as_bytes());
        });
        (self.credentials[index].certificate().validity().end, u64::from_be_bytes(keyed.id().0))
    }

    /// The next of this round, or else the first of a new round that does not start
    /// with `usable`. `None` if no other can sign.
    fn draw(
        &mut self,
        usable: Option<usize>,
        psid: u32,
        now: Time,
        rng: &mut dyn CryptoRng,
    ) -> Option<usize> {
        let mut order_key = self.order_key.clone();
        let mut after = self.current.map(|it| self.rank(&order_key, it.index));
        // Each try succeeds at least half the time, so only a broken generator reaches the end.
        for _ in 0..64 {
            if after.is_none() {
                rng.fill_bytes(&mut *order_key);
            }
            let mut next = None;
            let mut has_other = false;
            for index in (0..self.credentials.len()).filter(|&it| self.can_sign(it, psid, now)) {
                has_other |= Some(index) != usable;
                let rank = self.rank(&order_key, index);
                if Some(rank) > after && next.is_none_or(|(least, _)| rank < least) {
                    next = Some((rank, index));
                }
            }
            match next {
                Some((_, index)) if Some(index) != usable => {
                    self.order_key = order_key;
                    return Some(index);
                }
                _ if !has_other => return None,
                _ => after = None,
            }
        }
        None
    }

    /// Keeps the current pseudonym, or draws another of those that can sign this message.
    fn pseudonym(
        &mut self,
        psid: u32,
        now: Time,
        rng: &mut dyn CryptoRng,
    ) -> Result<Pseudonym, SendError> {
        let usable = self.current.filter(|it| self.can_sign(it.index, psid, now));
        let is_over = |it: &Pseudonym| match self.change {
            PseudonymChange::After(duration) => {
                it.messages > 0 && now.max(it.since) >= now.min(it.since) + duration
            }
            PseudonymChange::AfterMessages(count) => it.messages >= count.max(1),
            PseudonymChange::OnRequest => false,
        };
        if let Some(current) = usable.filter(|it| !self.is_change_requested && !is_over(it)) {
            return Ok(current);
        }
        let next = match (self.draw(usable.map(|it| it.index), psid, now, rng), usable) {
            (Some(index), _) => Pseudonym { index, since: now, messages: 0, announced: None },
            (None, Some(only)) => Pseudonym { since: now, messages: 0, ..only },
            (None, None) => return Err(self.why_none_can_sign(psid, now)),
        };
        self.is_change_requested = false;
        Ok(*self.current.insert(next))
    }

    fn why_none_can_sign(&self, psid: u32, now: Time) -> SendError {
        let certificates = self.credentials.iter().map(Credential::certificate);
        let permitted = certificates.filter(|it| it.permission_for(psid).is_some());
        let periods = permitted.map(|it| it.validity());
        let ran_out = periods.clone().map(|it| it.end).filter(|&end| end <= now).max();
        match (ran_out, periods.map(|it| it.start).min()) {
            (Some(ran_out), _) => SendError::RanOut { now, ran_out },
            (None, Some(starts)) => SendError::NotYet { now, starts },
            (None, None) => SendError::NotPermitted { psid },
        }
    }
}
