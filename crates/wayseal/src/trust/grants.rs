//! Whether an authority may grant what a certificate below it holds.
//!
//! Each rule names the type of the IEEE 1609.2 ASN.1 modules that states it.

use crate::wire::{Certificate, PermissionGroup, Ssp, SspRange};
use crate::{CertificateFault, HashedId8};

/// The issue permissions of one authority.
pub(super) struct Grants<'a> {
    pub(super) authority: HashedId8,
    pub(super) certificate: Certificate<'a>,
}

/// How near a permission comes to being granted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    WrongSsp,
    WrongDepth,
    Granted,
}

impl Grants<'_> {
    /// `depth` is how many certificates lie below the authority, if the chain ends in the one
    /// that has this PSID.
    fn check(
        &self,
        psid: u32,
        depth: Option<u8>,
        within: impl Fn(SspRange) -> bool,
    ) -> Result<(), CertificateFault> {
        let mut by_entry = None;
        let mut by_all = None;
        for group in self.certificate.issue_permissions().iter() {
            let fit = if depth.is_none_or(|depth| ends_in_application(&group, depth)) {
                Fit::Granted
            } else {
                Fit::WrongDepth
            };
            let Some(entries) = group.listed else {
                by_all = by_all.max(Some(fit));
                continue;
            };
            for entry in entries.iter().filter(|entry| entry.psid == psid) {
                by_entry =
                    by_entry.max(Some(if within(entry.range) { fit } else { Fit::WrongSsp }));
            }
        }
        let authority = self.authority;
        // ToBeSignedCertificate: `all` covers only the PSIDs that no other entry lists.
        match by_entry.or(by_all) {
            Some(Fit::Granted) => Ok(()),
            Some(Fit::WrongDepth) => {
                Err(CertificateFault::WrongDepth { psid, authority, depth: depth.unwrap_or(0) })
            }
            Some(Fit::WrongSsp) => Err(CertificateFault::SspNotGranted { psid, authority }),
            None => Err(CertificateFault::PsidNotGranted { psid, authority }),
        }
    }

    pub(super) fn check_app_permissions(
        &self,
        holder: &Certificate,
        depth: Option<u8>,
    ) -> Result<(), CertificateFault> {
        let mut held = holder.app_permissions().iter();
        held.try_for_each(|held| self.check(held.psid, depth, |range| allows(range, held.ssp)))
    }

    /// Checks the ranges that `child` may issue or request.
    pub(super) fn check_delegation(&self, child: &Certificate) -> Result<(), CertificateFault> {
        for group in child.issue_permissions().iter().chain(child.request_permissions().iter()) {
            match group.listed {
                Some(entries) => {
                    entries.iter().try_for_each(|it| {
                        self.check(it.psid, None, |range| includes(range, it.range))
                    })?;
                }
                None if self
                    .certificate
                    .issue_permissions()
                    .iter()
                    .any(|own| own.listed.is_none()) => {}
                None => return Err(CertificateFault::AllNotGranted { authority: self.authority }),
            }
        }
        Ok(())
    }
}

/// PsidGroupPermissions: `minChainLength`, `chainLengthRange` and `eeType`.
fn ends_in_application(group: &PermissionGroup, depth: u8) -> bool {
    let beyond_minimum = i64::from(depth).saturating_sub(group.min_chain_length);
    group.end_entities.app
        && beyond_minimum >= 0
        && (group.chain_length_range == -1 || beyond_minimum <= group.chain_length_range)
}

/// PsidSsp for an absent SSP, ServiceSpecificPermissions for an opaque one, and BitmapSsp.
fn allows(range: SspRange, ssp: Option<Ssp>) -> bool {
    match (range, ssp) {
        (SspRange::All, _) => true,
        (SspRange::Opaque(values), None) => values.iter().any(<[u8]>::is_empty),
        (SspRange::Opaque(values), Some(Ssp::Opaque(held))) => {
            values.iter().any(|value| value == held)
        }
        (SspRange::Bitmap { value, mask }, Some(Ssp::Bitmap(held))) => {
            agree_under(mask, value, held)
        }
        _ => false,
    }
}

/// SspRange and BitmapSspRange: a range lies within that of the issuer.
fn includes(issuer: SspRange, child: SspRange) -> bool {
    match (issuer, child) {
        (SspRange::All, _) => true,
        (SspRange::Opaque(_), SspRange::Opaque(values)) => {
            values.iter().all(|value| allows(issuer, Some(Ssp::Opaque(value))))
        }
        (
            SspRange::Bitmap { value, mask },
            SspRange::Bitmap { value: child_value, mask: child_mask },
        ) => agree_under(mask, mask, child_mask) && agree_under(mask, value, child_value),
        _ => false,
    }
}

/// Whether `held` has every bit of `mask`, with the value that it has in `required`.
fn agree_under(mask: &[u8], required: &[u8], held: &[u8]) -> bool {
    let agree = |i: usize, mask: u8| {
        required.get(i).zip(held.get(i)).is_some_and(|(a, b)| (a ^ b) & mask == 0)
    };
    mask.iter().enumerate().all(|(i, &mask)| mask == 0 || agree(i, mask))
}
