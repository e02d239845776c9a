//! The rules that a certificate must keep by itself, whoever issued it.

use super::region;
use crate::CertificateFault;
use crate::wire::{Certificate, List, PermissionGroup, SspRange};

pub(super) fn check(certificate: &Certificate) -> Result<(), CertificateFault> {
    // ToBeSignedCertificate: a PSID is in at most one entry of `appPermissions`.
    let mut rest = certificate.app_permissions().iter();
    while let Some(permission) = rest.next() {
        if rest.clone().any(|later| later.psid == permission.psid) {
            return Err(CertificateFault::PsidTwice { psid: permission.psid });
        }
    }
    check_groups(certificate.issue_permissions())?;
    check_groups(certificate.request_permissions())?;
    if certificate.region().is_some_and(|own| !region::is_valid(&own)) {
        return Err(CertificateFault::InvalidRegion);
    }
    Ok(())
}

fn check_groups(groups: List<PermissionGroup>) -> Result<(), CertificateFault> {
    let mut has_all = false;
    for group in groups.iter() {
        // ToBeSignedCertificate: no more than one entry indicates `all`.
        let Some(entries) = group.listed else {
            if core::mem::replace(&mut has_all, true) {
                return Err(CertificateFault::AllTwice);
            }
            continue;
        };
        for entry in entries.iter() {
            // BitmapSspRange: the value and the mask have the same length.
            if matches!(entry.range, SspRange::Bitmap { value, mask } if value.len() != mask.len())
            {
                return Err(CertificateFault::UnevenMask { psid: entry.psid });
            }
        }
    }
    Ok(())
}
