//! Whether a signer may send this message: at that time, for that application and in that place.
//!
//! It changes no store, and it runs before a message is remembered as accepted.

use super::message::Message;
use crate::trust::{Authorities, SignerChain};
use crate::wire::{Certificate, SignedData};
use crate::{HashedId8, Reason, Warning, Warnings};

/// A signer whose signature verifies, and whose chain is sound and not revoked.
pub(super) struct ProvenSigner<'a, 's> {
    pub(super) id: HashedId8,
    pub(super) certificate: Certificate<'a>,
    pub(super) chain: SignerChain,
    pub(super) authorities: &'a Authorities<'s>,
    /// Whether its certificate has a permission for the message's PSID.
    pub(super) is_permitted: bool,
}

impl ProvenSigner<'_, '_> {
    pub(super) fn check_entitled(
        &self,
        signed: &SignedData,
        message: &Message,
        warnings: &mut Warnings,
    ) -> Result<(), Reason> {
        let header = &signed.header;
        let validity = self.certificate.validity();
        let generated = header.generation_time.or(message.now);
        if let Some(time) = generated.filter(|&time| !validity.contains(time)) {
            return Err(Reason::OutsideValidity { time, validity });
        }
        if !self.is_permitted {
            return Err(Reason::NotPermitted { psid: header.psid });
        }
        if let Some(label) = message.wsmp_psid.filter(|&psid| psid != header.psid) {
            return Err(Reason::PsidMismatch { header: label, signed: header.psid });
        }
        let place = header.generation_location.map(|it| it.position).filter(|it| it.is_known());
        let is_region_checked =
            self.authorities.check_place((self.id, &self.certificate), &self.chain, place)?;
        warnings.add_if(!is_region_checked, Warning::RegionUnchecked);
        Ok(())
    }
}
