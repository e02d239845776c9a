//! Files that a command writes. None replaces one of the command's inputs.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use wayseal_pairing::Curve;
use wayseal_pairing::file::Stored;
use wayseal_schemes::files::protect_secrets;
pub(crate) use wayseal_store::files::Readers;
use wayseal_store::files::{self, OutputFile};

use crate::input;

pub(crate) fn protect_inputs(path: &Path) -> Result<()> {
    ensure!(!input::includes(path), "{} is an input; choose another name", path.display());
    Ok(())
}

/// Fails now, before any work is done or any state moves, if the file could not be written.
pub(crate) fn check(path: &Path) -> Result<()> {
    protect_secrets(path)?;
    protect_inputs(path)?;
    Ok(OutputFile::check(path)?)
}

/// Whether two outputs would be one file, which need not exist yet.
pub(crate) fn is_same_place(first: &Path, second: &Path) -> bool {
    let resolved = |path: &Path| {
        let whole = std::path::absolute(path).ok()?;
        whole
            .canonicalize()
            .ok()
            .or_else(|| Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?)))
    };
    resolved(first).is_some_and(|first| Some(first) == resolved(second))
}

/// As [`check`], for a file from [`save`], which replaces another only with `force`.
pub(crate) fn check_free(path: &Path, force: bool) -> Result<()> {
    protect_inputs(path)?;
    Ok(files::check_free(path, force)?)
}

/// A file of the pairing schemes.
pub(crate) fn save<C: Curve, T: Stored<C>>(path: &Path, value: &T, force: bool) -> Result<()> {
    protect_inputs(path)?;
    Ok(wayseal_schemes::files::save(path, value, force)?)
}

/// To a file or to standard output, but nothing that a terminal would act on to a terminal.
pub(crate) fn write(path: Option<&Path>, bytes: &[u8], readers: Readers) -> Result<()> {
    if let Some(path) = path.filter(|path| *path != "-") {
        protect_secrets(path)?;
        protect_inputs(path)?;
        return Ok(files::write(path, bytes, readers)?);
    }
    let mut out = io::stdout().lock();
    let is_plain = || bytes.iter().all(|&byte| matches!(byte, b' '..=b'~' | b'\n'));
    ensure!(
        !out.is_terminal() || is_plain(),
        "the output is binary: name a file with --out, or use a pipe"
    );
    Ok(out.write_all(bytes).and_then(|()| out.flush())?)
}
