//! The one way in which a file is written.
//!
//! A reader sees the old file or the whole new one, even after a failure or a kill. A link is
//! followed, and a pipe or a device is written to and never replaced.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many as the system follows.
const MAX_LINKS: usize = 40;

/// Who may read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Those who could read the file that it replaces, or else whom the umask allows.
    Anyone,
    /// Its owner alone: mode 0600.
    Owner,
}

/// A file that is being written. Unless [`Self::finish`] succeeds, the old one stays.
pub struct OutputFile {
    name: PathBuf,
    file: File,
    /// The file under its temporary name, and the name that it will get. A stream has neither.
    pending: Option<(NamedTempFile, PathBuf)>,
}

pub(crate) fn named(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// The regular file that `path` names or would create. `None` for a stream, which cannot be replaced.
pub(crate) fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match path.metadata() {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        let folder = folder_of(&path).canonicalize()?;
        // Such as /dev/stdout: a file that another program has open, and may be appending to.
        if folder.starts_with("/proc") {
            return Ok(None);
        }
        path = folder.join(target);
    }
    Ok(Some(path))
}

/// A file beside `target`, with the permissions that it is to have.
pub(crate) fn temporary(target: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let old = target.metadata().ok().map(|it| it.permissions());
    if old.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is write-protected"));
    }
    let open = |path: &Path| {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if readers == Readers::Anyone && old.is_none() { 0o666 } else { 0o600 },
        );
        options.write(true).create_new(true).open(path)
    };
    let file = tempfile::Builder::new().make_in(folder_of(target), open)?;
    if let Some(old) = old.filter(|_| readers == Readers::Anyone) {
        file.as_file().set_permissions(old)?;
    }
    Ok(file)
}

/// Gives `file` its name. Without `may_replace`, that fails if the name is taken.
pub(crate) fn persist(file: NamedTempFile, target: &Path, may_replace: bool) -> io::Result<()> {
    file.as_file().sync_all()?;
    if may_replace { file.persist(target) } else { file.persist_noclobber(target) }?;
    // The new name is safe from a power cut only once its folder is.
    if cfg!(unix) { File::open(folder_of(target))?.sync_all() } else { Ok(()) }
}

impl OutputFile {
    /// Fails now if the file could not be written later. It changes nothing.
    pub fn check(path: &Path) -> io::Result<()> {
        let target = regular_file(path).map_err(|error| named(path, error))?;
        let probe = target.map(|target| temporary(&target, Readers::Owner)).transpose();
        probe.map(drop).map_err(|error| named(path, error))
    }

    /// Starts the file. Errors name it.
    pub fn create(path: &Path, readers: Readers) -> io::Result<Self> {
        let open = || match regular_file(path)? {
            None => Ok((OpenOptions::new().append(true).open(path)?, None)),
            Some(target) => {
                let file = temporary(&target, readers)?;
                Ok((file.as_file().try_clone()?, Some((file, target))))
            }
        };
        let (file, pending) = open().map_err(|error| named(path, error))?;
        Ok(Self { name: path.into(), file, pending })
    }

    /// Puts the file in its place.
    pub fn finish(self) -> io::Result<()> {
        self.finish_replacing(true)
    }

    pub(crate) fn finish_replacing(self, may_replace: bool) -> io::Result<()> {
        let Some((file, target)) = self.pending else { return Ok(()) };
        persist(file, &target, may_replace).map_err(|error| named(&self.name, error))
    }

    /// [`Self::finish`], behind a buffer.
    pub fn finish_buffered(buffered: BufWriter<Self>) -> io::Result<()> {
        buffered.into_inner()?.finish()
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| named(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
