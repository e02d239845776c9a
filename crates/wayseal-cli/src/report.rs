//! Where a report may be written.

use std::path::Path;

use anyhow::{Result, ensure};
use wayseal_capture::{Body, InputFormat, Reader};

use crate::output::file::{self, Readers};

/// Fails now if the report could not be written after a long run.
pub(crate) fn check_place(path: &Path) -> Result<()> {
    wayseal_store::files::make_folder_for(path)?;
    file::check(path)?;
    // `--report drive.pcap` is an easy slip, and must not cost the capture.
    ensure!(
        !holds_traffic(path),
        "{} is an input, not a report; choose another name",
        path.display()
    );
    Ok(())
}

/// Any text may pass for hex, an earlier report too, so text counts only if it has a message.
fn holds_traffic(path: &Path) -> bool {
    let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    let file = has_content.then(|| std::fs::File::open(path).ok()).flatten();
    let Some(mut reader) = file.and_then(|file| Reader::new(file).ok()) else { return false };
    let is_text = reader.kind() == InputFormat::Hex;
    let next = || Some(!matches!(reader.next_frame().ok()??.body, Body::Skipped(_)));
    !is_text || std::iter::from_fn(next).take(100).any(|is_message| is_message)
}

pub(crate) fn write(path: &Path, page: &str) -> Result<()> {
    file::write(Some(path), page.as_bytes(), Readers::Anyone)
}
