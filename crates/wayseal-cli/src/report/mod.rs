//! HTML reports: one file each, without scripts or links to anything outside it.

pub(crate) mod bench;
mod charts;
mod senders;
mod timeline;
pub(crate) mod traffic;

use std::path::Path;

use anyhow::{Context, Result};
use minijinja::{Environment, Value};

/// Fails now if the report could not be written after a long run.
pub(crate) fn check_place(path: &Path) -> Result<()> {
    wayseal_pki::files::protect_secrets(path)?;
    anyhow::ensure!(!path.is_dir(), "{} is a folder, and a report is one file", path.display());
    // `--report drive.pcap` is an easy slip, and must not cost the capture.
    let is_capture = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
        && wayseal_capture::Reader::new(crate::input::open(path)?).is_ok();
    anyhow::ensure!(
        !is_capture,
        "{} is an input, not a report; choose another name",
        path.display()
    );
    Ok(())
}

/// The templates' names end in `.html`, so every value is escaped unless it is marked as safe.
fn write(path: &Path, template: &str, values: Value) -> Result<()> {
    let mut templates = Environment::new();
    templates.add_filter("grouped", grouped);
    templates.add_template("page.html", include_str!("page.html"))?;
    let page = templates.render_named_str("report.html", template, values)?;
    wayseal_pki::files::write_public(path, page.as_bytes())
        .with_context(|| path.display().to_string())
}

/// 1234567 as 1,234,567.
fn grouped(count: u64) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}
