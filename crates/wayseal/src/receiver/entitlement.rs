//! Whether a signer may send this message: at that time, with that content and in that place.
//!
//! It changes no store, and it runs before a message is remembered as accepted.

use super::message::Message;
use crate::trust::{Authorities, SignerChain};
use crate::wire::{Certificate, Position, PsidSsp, SignedData};
use crate::{HashedId8, Reason};

/// The certificate that a message names, and what stands above it.
pub(super) struct Entitlement<'a, 's> {
    pub(super) id: HashedId8,
    pub(super) certificate: Certificate<'a>,
    pub(super) chain: SignerChain,
    pub(super) authorities: &'a Authorities<'s>,
    /// The certificate's entry for the message's PSID.
    pub(super) permission: Option<PsidSsp<'a>>,
}

/// Calls `object` for each check that fails, in the order of the verdicts. Without an `entitlement`
/// it makes those that need no certificate. Returns whether every region was checked.
#[cfg_attr(target_os = "none", inline(never))] // Smaller frames save a controller flash.
pub(super) fn check(
    entitlement: Option<&Entitlement>,
    signed: &SignedData,
    message: &Message,
    object: &mut dyn FnMut(Reason),
) -> bool {
    let header = &signed.header;
    let psid = header.psid;
    if let Some(Entitlement { certificate, permission, .. }) = entitlement {
        let validity = certificate.validity();
        let generated = header.generation_time.or(message.now);
        if let Some(time) = generated.filter(|&time| !validity.contains(time)) {
            object(Reason::OutsideValidity { time, validity });
        }
        if permission.is_none() {
            object(Reason::NotPermitted { psid });
        }
    }
    if let Some(label) = message.wsmp_psid.filter(|&label| label != psid) {
        object(Reason::PsidMismatch { header: label, signed: psid });
    }
    let mut sender_position = None;
    if let Some(contents) = &signed.payload.data().and_then(wayseal_payload::read) {
        sender_position = contents.position.filter(|_| contents.describes_its_sender(psid));
        if let Some(kind) = contents.foreign_to(psid) {
            object(Reason::ForeignMessage { kind, psid });
        } else if let Some(PsidSsp { ssp, .. }) = entitlement.and_then(|it| it.permission)
            && let Some(permission) = contents.lacking_in(ssp.map_or(&[], |it| it.bytes()))
        {
            object(Reason::ContentNotPermitted { permission });
        }
    }
    let in_header = header.generation_location.map(|it| it.position).filter(|it| it.is_known());
    let in_payload =
        sender_position.map(|it| Position { latitude: it.latitude, longitude: it.longitude });
    entitlement.is_some_and(|it| it.check_places([in_header, in_payload], object))
}

impl Entitlement<'_, '_> {
    fn check_places(&self, places: [Option<Position>; 2], object: &mut dyn FnMut(Reason)) -> bool {
        if !self.chain.has_region {
            return true;
        }
        let mut is_checked = None;
        for (place, is_in_header) in places.into_iter().zip([true, false]) {
            let Some(place) = place else { continue };
            match self.authorities.check_place((self.id, &self.certificate), &self.chain, place) {
                Ok(has_maps) => is_checked = Some(has_maps && is_checked != Some(false)),
                Err(id) if is_in_header => object(Reason::OutsideRegion { id }),
                Err(id) => object(Reason::SenderOutsideRegion { id }),
            }
        }
        is_checked == Some(true)
    }
}
