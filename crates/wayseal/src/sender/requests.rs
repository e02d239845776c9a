//! The inline certificate requests of ETSI TS 103 097: what to ask for, and what was asked of us.

use crate::wire::Certificate;
use crate::{HashedId8, Reason, Report, SignatureStatus, psid};

/// More wait until their senders are heard again.
const MAX_REQUESTS: usize = 8;

#[derive(Default)]
pub(super) struct Requests {
    pub(super) lacking: heapless::Vec<[u8; 3], MAX_REQUESTS>,
    pub(super) is_own_wanted: bool,
    /// The index of an authority's certificate that was asked for, and that nobody has sent yet.
    pub(super) answer: Option<usize>,
}

impl Requests {
    pub(super) fn observe(
        &mut self,
        report: &Report,
        own: Option<HashedId8>,
        authorities: &[Certificate],
    ) {
        // The stations that ask are often those that we cannot verify yet. Answers are public, and
        // cost at most one certificate a CAM.
        let Some(claims) =
            report.claims().filter(|_| report.signature() != SignatureStatus::Invalid)
        else {
            return;
        };
        let is_cam = claims.psid == psid::CAM;
        self.is_own_wanted |= is_cam && report.is_from_new_sender;
        if let Some(signer) = claims.signer {
            self.stop_asking_for(signer);
        }
        if let Some(Ok(sent)) = claims.requested_certificate.map(Certificate::parse) {
            let sent = sent.id();
            self.stop_asking_for(sent);
            self.answer.take_if(|index| authorities[*index].id() == sent);
        }
        if let Err(reason @ (Reason::UnknownSigner { id } | Reason::UnknownIssuer { id })) =
            report.verified()
        {
            // A station that we have not heard has not heard us either.
            self.is_own_wanted |= is_cam && matches!(reason, Reason::UnknownSigner { .. });
            if !self.lacking.contains(&id.id3()) {
                let _ = self.lacking.push(id.id3());
            }
        }
        for wanted in claims.inline_requests.iter().take(MAX_REQUESTS) {
            self.is_own_wanted |= own.is_some_and(|own| own.id3() == wanted);
            self.answer =
                self.answer.or_else(|| authorities.iter().position(|it| it.id().id3() == wanted));
        }
    }

    fn stop_asking_for(&mut self, id: HashedId8) {
        self.lacking = self.lacking.iter().copied().filter(|it| *it != id.id3()).collect();
    }

    /// After a CAM has gone out.
    pub(super) fn sent(&mut self, has_answered: bool) {
        *self = Self { answer: self.answer.filter(|_| !has_answered), ..Self::default() };
    }
}
