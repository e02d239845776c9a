//! HTML reports: one file each, without scripts or links to anything outside it.

pub(crate) mod bench;
mod charts;
mod senders;
mod timeline;
pub(crate) mod traffic;

use std::path::Path;

use anyhow::{Result, ensure};
use minijinja::{Environment, Value};
use wayseal_capture::{Body, Kind, Reader};

use crate::output::file::{self, Readers};

/// Fails now if the report could not be written after a long run.
pub(crate) fn check_place(path: &Path) -> Result<()> {
    wayseal_pki::files::make_folder_for(path)?;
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
    let is_text = reader.kind() == Kind::Hex;
    let next = || Some(!matches!(reader.next_frame().ok()??.body, Body::Skipped(_)));
    !is_text || std::iter::from_fn(next).take(100).any(|is_message| is_message)
}

/// The templates' names end in `.html`, so every value is escaped unless it is marked as safe.
fn write(path: &Path, template: &str, values: Value) -> Result<()> {
    let mut templates = Environment::new();
    templates.add_filter("grouped", grouped);
    templates.add_template("page.html", include_str!("page.html"))?;
    let page = templates.render_named_str("report.html", template, values)?;
    file::write(Some(path), page.as_bytes(), Readers::Anyone)
}

/// 1234567 as 1,234,567.
fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}
