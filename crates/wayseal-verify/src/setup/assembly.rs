//! Putting what the files hold into one trust, without the files that do not verify.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use wayseal::wire::Certificate;
use wayseal::{Capacity, ListError, Reason, Time, Trust, VerifiedCrl, signature};

use super::Note;
use super::folders::CertificateFile;
use super::list_status::ListStatus;
use super::sources::{Content, Refuse, Role, Source};
use super::trust_lists::{self, ListFile};

/// The position of a file, and what is wrong with it.
type Fault = (usize, anyhow::Error);

pub(super) struct Assembly<'a> {
    pub(super) capacity: Capacity,
    /// At the start, a forged certificate is taken, so that the verdicts below it can say so.
    pub(super) refuses_forgeries: bool,
    /// The revocation lists that have been in force.
    pub(super) earlier_crls: &'a [VerifiedCrl],
    pub(super) note: Note<'a>,
}

pub(super) struct Assembled {
    pub(super) trust: Trust<'static>,
    pub(super) crls: Vec<VerifiedCrl>,
    pub(super) lists: Vec<ListStatus>,
}

impl Assembly<'_> {
    pub(super) fn run(&self, sources: &mut [Source], refuse: Refuse) -> Result<Assembled> {
        let mut refuse_file = |source: &mut Source, error: anyhow::Error| {
            source.refuse();
            refuse(&source.path, error.context(source.path.display().to_string()))
        };
        let (mut trust, mut lists) = loop {
            let mut trust = Trust::new(self.capacity)?;
            match self.add_certificates(&mut trust, sources) {
                Ok(lists) => break (trust, lists),
                Err(faults) => {
                    faults.into_iter().try_for_each(|(at, it)| refuse_file(&mut sources[at], it))?
                }
            }
        };
        let mut all = Vec::new();
        for source in sources {
            if let Some(Content::UnverifiedCrls(file)) = source.content() {
                match trust.verify_crls(file) {
                    Ok(crls) => source.fresh = Some(Arc::new(Content::Crls(crls, file.len()))),
                    // Going on without a word would pass revoked senders.
                    Err(error) => refuse_file(source, error.into())?,
                }
            }
            if let Some(Content::Crls(crls, _)) = source.content() {
                let added = trust.add_verified_crls(crls);
                added.map_err(|error| anyhow!("{}: {error}", source.path.display()))?;
                all.extend_from_slice(crls);
            }
        }
        // Otherwise a failed download, or a mirror that lags, would free revoked senders.
        let is_missing = |old: &&VerifiedCrl| !all.iter().any(|it| it.stands_in_for(old));
        let missing: Vec<_> = self.earlier_crls.iter().filter(is_missing).cloned().collect();
        for list in &missing {
            (self.note)(format!(
                "no file has the revocation list of {} from {}; it stays until a full list replaces it",
                list.authority(),
                list.issued()
            ));
        }
        trust.add_verified_crls(&missing)?;
        all.extend(missing);
        lists.extend(all.iter().map(ListStatus::of_crl));
        Ok(Assembled { trust, crls: all, lists: ListStatus::newest_of(lists) })
    }

    /// Adds the anchors, the intermediates and the trust lists. No file has two faults.
    fn add_certificates(
        &self,
        trust: &mut Trust,
        sources: &[Source],
    ) -> Result<Vec<ListStatus>, Vec<Fault>> {
        let files = || {
            let numbered = sources.iter().enumerate();
            numbered
                .filter_map(|(at, source)| Some((at, source, certificates_in(source.content())?)))
        };
        let is_changed =
            |source: &Source, file| certificates_in(source.earlier.as_deref()) != Some(file);
        let mut lists = Vec::new();
        for (position, source, file) in files() {
            let add = |bytes: &Vec<u8>| match source.role {
                Role::Anchors => trust.add_anchor(bytes).map(drop),
                _ => trust.add_certificate(bytes).map(drop),
            };
            file.certificates.iter().try_for_each(add).map_err(|it| vec![(position, it.into())])?;
            let is_replacement = source.earlier.is_some() && is_changed(source, file);
            let before = certificates_in(source.earlier.as_deref()).and_then(newest_list_of);
            if newest_list_of(file).is_some_and(|it| Some(it) < before) {
                return Err(vec![(position, ListError::Older.into())]);
            }
            let list = |spdu| ListFile { position, path: &source.path, spdu, is_replacement };
            lists.extend(file.trust_lists.iter().map(|spdu| list(&spdu[..])));
        }
        let lists = trust_lists::load(trust, lists, self.note)
            .map_err(|(position, error)| vec![(position, error.into())])?;
        let changed = files().filter(|it| self.refuses_forgeries && is_changed(it.1, it.2));
        let forged: Vec<_> = changed
            .filter_map(|(position, _, file)| {
                let reason = file.certificates.iter().find_map(|it| fault_of(trust, it))?;
                Some((position, reason.into()))
            })
            .collect();
        if forged.is_empty() { Ok(lists) } else { Err(forged) }
    }
}

pub(super) fn certificates_in(content: Option<&Content>) -> Option<&CertificateFile> {
    if let Content::Certificates(file) = content? { Some(file) } else { None }
}

/// When the newest trust list of a file was issued.
fn newest_list_of(file: &CertificateFile) -> Option<Time> {
    file.trust_lists.iter().filter_map(|it| ListStatus::of_trust_list(it)?.issued).max()
}

/// Why the certificate itself is unsound. A missing issuer may come later, so that is no fault.
fn fault_of(trust: &mut Trust, bytes: &[u8]) -> Option<Reason> {
    let certificate = Certificate::parse(bytes).ok()?;
    let id = certificate.id();
    if certificate.issuer().id().is_none() {
        let key = signature::public_key(&certificate, None);
        if let Some(Err(fault)) = key.map(|it| signature::verify(&certificate, &certificate, &it)) {
            return Some(Reason::BadCertificate { id, fault });
        }
    }
    let is_own = |it: &Reason| matches!(it, Reason::BadCertificate { id: bad, .. } if *bad == id);
    trust.check_chain(id).err().filter(is_own)
}
