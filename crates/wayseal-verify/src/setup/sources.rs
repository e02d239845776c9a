//! Reading the files that a user names, each on its own, so that one that fails holds up no other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use wayseal::{Policy, VerifiedCrl};
use wayseal_capture::Error;

use super::folders::{self, CertificateFile, MAX_CERTIFICATES, files_and_dead_links_in};
use super::{Note, policy};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Anchors,
    Intermediates,
    Crls,
    Policy,
}

pub(super) enum Content {
    Certificates(CertificateFile),
    UnverifiedCrls(Vec<u8>),
    /// With the length of their file.
    Crls(Vec<VerifiedCrl>, usize),
    Policy(Box<Policy>),
}

impl Content {
    /// What it takes of its role's limit: certificates, or bytes.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Certificates(file) => file.certificates.len(),
            Self::UnverifiedCrls(bytes) => bytes.len(),
            Self::Crls(_, len) => *len,
            Self::Policy(_) => 0,
        }
    }
}

/// One file.
#[derive(Clone)]
pub(super) struct Source {
    /// The position of the path that names it or its folder.
    named_by: usize,
    pub(super) role: Role,
    pub(super) path: PathBuf,
    /// What it holds now, unless that has been refused.
    pub(super) fresh: Option<Arc<Content>>,
    /// What has been in force from it.
    pub(super) earlier: Option<Arc<Content>>,
}

impl Source {
    pub(super) fn content(&self) -> Option<&Content> {
        self.fresh.as_deref().or(self.earlier.as_deref())
    }

    /// Falls back on its earlier content or, if that is what failed, on nothing.
    pub(super) fn refuse(&mut self) {
        if self.fresh.take().is_none() {
            self.earlier = None;
        }
    }
}

/// Takes a file or a folder that cannot be used, and why. An error ends the loading.
pub(super) type Refuse<'a> = &'a mut dyn FnMut(&Path, anyhow::Error) -> Result<()>;

pub(super) struct Reading<'a> {
    /// What is in force.
    pub(super) earlier: &'a [Source],
    /// Whether a folder may wait for its first file.
    pub(super) is_watched: bool,
    pub(super) crl_limit: usize,
    pub(super) note: Note<'a>,
}

impl Reading<'_> {
    pub(super) fn read<'p>(
        &self,
        paths: impl Iterator<Item = (Role, &'p PathBuf)>,
        refuse: Refuse,
    ) -> Result<Vec<Source>> {
        let mut all = Vec::new();
        for (named_by, (role, path)) in paths.enumerate() {
            let earlier = || self.earlier.iter().filter(move |it| it.named_by == named_by);
            let before = all.len();
            // A pipe can be read only once.
            let is_pipe = path == "-" || path.exists() && !path.is_dir() && !path.is_file();
            if is_pipe && earlier().next().is_some() {
                all.extend(earlier().cloned());
                continue;
            }
            let was_folder = earlier().any(|it| it.path != *path);
            let files = match path.is_dir() && role != Role::Policy {
                true => files_and_dead_links_in(path).map_err(Into::into),
                false if was_folder => Err(anyhow!("{}: the folder is gone", path.display())),
                false => Ok(vec![path.clone()]),
            };
            let held: HashMap<_, _> = earlier().map(|it| (&it.path, it.earlier.clone())).collect();
            let fault = match files {
                Ok(files) => {
                    for file in files {
                        let earlier = held.get(&file).cloned().flatten();
                        let source = Source { named_by, role, path: file, fresh: None, earlier };
                        self.add(source, path, &mut all, refuse)?;
                    }
                    (all.len() == before).then(|| self.on_empty(path)).flatten()
                }
                Err(error) => Some(error),
            };
            if let Some(fault) = fault {
                refuse(path, fault)?;
                all.extend(earlier().cloned());
            }
        }
        Ok(all)
    }

    /// The fault of a folder that holds nothing, if that is one.
    fn on_empty(&self, folder: &Path) -> Option<anyhow::Error> {
        let remark = format!("{}: the folder holds nothing to load", folder.display());
        if !self.is_watched {
            return Some(anyhow!(remark));
        }
        (self.note)(remark);
        None
    }

    /// In a folder, it is no error if some files are of another kind, as long as they always were.
    fn add(
        &self,
        mut source: Source,
        named: &Path,
        all: &mut Vec<Source>,
        refuse: Refuse,
    ) -> Result<()> {
        let of_role = all.iter().filter(|it| it.role == source.role).filter_map(Source::content);
        let taken = of_role.map(Content::size).sum();
        match self.content_of(&source, taken) {
            Ok(content) => source.fresh = Some(Arc::new(content)),
            Err(error)
                if source.path != named
                    && source.earlier.is_none()
                    && matches!(error.downcast_ref(), Some(Error::WrongKind(_))) =>
            {
                (self.note)(format!("skipping {error:#}"));
                return Ok(());
            }
            Err(error) => refuse(&source.path, error)?,
        }
        all.push(source);
        Ok(())
    }

    /// The files of its role before it have `taken` that much of their limit.
    fn content_of(&self, Source { role, path, .. }: &Source, taken: usize) -> Result<Content> {
        let within = |content: Content, limit: usize, excess: String| {
            if taken + content.size() <= limit { Ok(content) } else { Err(anyhow!(excess)) }
        };
        let content = match role {
            Role::Policy => return Ok(Content::Policy(Box::new(policy::read(path)?))),
            Role::Crls => folders::crl_file(path).and_then(|bytes| {
                let excess = format!(
                    "the revocation lists take more than {} KiB, a quarter of the memory allowed",
                    self.crl_limit >> 10
                );
                within(Content::UnverifiedCrls(bytes), self.crl_limit, excess)
            }),
            _ => {
                folders::certificate_file(path, *role == Role::Anchors, self.note).and_then(|it| {
                    let excess = format!("more than {MAX_CERTIFICATES} certificates");
                    within(Content::Certificates(it), MAX_CERTIFICATES, excess)
                })
            }
        };
        content.with_context(|| path.display().to_string())
    }
}
