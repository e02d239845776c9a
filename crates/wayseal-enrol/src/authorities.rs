//! The certificates and lists that a client has downloaded, as far as its root vouches for them.

use wayseal::wire::Certificate;
use wayseal::{Capacity, HashedId8, Reason, Time, Trust, VerifiedCrl};

use crate::{Error, Result};

/// A server that lists more is no PKI for one device.
const MAX_AUTHORITIES: usize = 128;

/// The authorities below a root, and their revocation lists.
pub struct Authorities {
    trust: Trust<'static>,
    certificates: Vec<Vec<u8>>,
    revocation_lists: Vec<u8>,
    lists: Vec<VerifiedCrl>,
    now: Time,
}

fn check(trust: &mut Trust, id: HashedId8) -> std::result::Result<(), Reason> {
    trust.check_chain(id).and_then(|()| trust.check_revocation(id))
}

impl Authorities {
    /// Leaves out every certificate that is not current, has no sound chain, or is revoked.
    pub(crate) fn new(
        root: &Certificate,
        offered: &[Certificate],
        revocation_lists: Vec<u8>,
        now: Time,
    ) -> Result<Self> {
        let mut trust = Trust::new(Capacity::default())?;
        trust.add_anchor(root.as_bytes()).map_err(|why| Error::untrusted("root", why))?;
        let mut added: Vec<(HashedId8, &Certificate)> = Vec::new();
        for it in offered
            .iter()
            .filter(|it| !it.is_implicit() && it.issuer().id().is_some())
            .take(MAX_AUTHORITIES)
        {
            if !added.iter().any(|(id, _)| *id == it.id()) {
                added.extend(trust.add_certificate(it.as_bytes()).ok().map(|id| (id, it)));
            }
        }
        let untrusted = |why| Error::untrusted("revocation list", why);
        let lists = trust.verify_crls(&revocation_lists).map_err(untrusted)?;
        trust.add_verified_crls(&lists).map_err(untrusted)?;
        added.retain(|(id, it)| it.validity().contains(now) && check(&mut trust, *id).is_ok());
        let certificates = added.iter().map(|(_, it)| it.as_bytes().to_vec()).collect();
        Ok(Self { trust, certificates, revocation_lists, lists, now })
    }

    /// Their certificates, without the root's.
    pub fn certificates(&self) -> impl Iterator<Item = Certificate<'_>> {
        self.certificates.iter().filter_map(|it| Certificate::parse(it).ok())
    }

    /// The file of revocation lists, as it was served.
    pub fn revocation_lists(&self) -> &[u8] {
        &self.revocation_lists
    }

    /// Fails if `saved` has a list under this root that none of those served can replace.
    pub fn check_replaces(&self, saved: &[u8]) -> Result<()> {
        let saved = self.trust.clone().verify_crls(saved).unwrap_or_default();
        if saved.iter().all(|old| self.lists.iter().any(|new| new.stands_in_for(old))) {
            Ok(())
        } else {
            Err(Error::untrusted("revocation list", "it is older than the saved one, or missing"))
        }
    }

    pub(crate) fn find(
        &self,
        what: &'static str,
        fits: impl Fn(&Certificate) -> bool,
    ) -> Result<Certificate<'_>> {
        let missing = || {
            Error::untrusted(
                what,
                "it has no current certificate that leads to the root and is not revoked",
            )
        };
        self.certificates().find(fits).ok_or_else(missing)
    }

    /// Checks that receivers under this root would accept a certificate that was issued to us, and
    /// that the list which could revoke it was not withheld.
    pub(crate) fn check_issued(&self, certificate: &[u8]) -> Result<()> {
        let mut trust = self.trust.clone();
        let id = trust
            .add_certificate(certificate)
            .map_err(|why| Error::untrusted("certificate", why))?;
        check(&mut trust, id).map_err(|why| Error::untrusted("certificate", why))?;
        let certificate = Certificate::parse(certificate)?;
        let series = certificate.crl_series();
        let is_its_list = |it: &&VerifiedCrl| it.series().is_none_or(|own| own == series);
        match self.lists.iter().filter(is_its_list).map(VerifiedCrl::next).max() {
            Some(due) if due < self.now => {
                Err(Error::untrusted("revocation list", format_args!("it ended at {due}")))
            }
            // The series 0 says that a certificate is on no list.
            None if series != 0 => {
                Err(Error::untrusted("revocation list", format_args!("it lacks series {series}")))
            }
            _ => Ok(()),
        }
    }
}
