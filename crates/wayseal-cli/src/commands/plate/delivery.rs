//! Showing what another vehicle has sent.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use wayseal_pairing::plate::Plate;
use wayseal_verify::text::{ascii_json, printable};

use crate::Status;
use crate::commands::{TextOrJson, refusal_in, refuse};
use crate::output::file::{self, Readers};
use crate::output::say;

#[derive(clap::Args)]
pub(super) struct Delivery {
    /// Write the payload's exact bytes here.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// JSON has the payload in hex.
    #[arg(long, value_enum, default_value_t = TextOrJson::Text, ignore_case = true)]
    pub(super) format: TextOrJson,
}

impl Delivery {
    /// JSON has the fields of `details` too.
    pub(super) fn show(&self, sender: &Plate, details: Value, payload: &[u8]) -> Result<()> {
        if self.out.is_some() {
            file::write(self.out.as_deref(), payload, Readers::Owner)?;
        }
        if self.format == TextOrJson::Json {
            let mut row = json!({ "verdict": "valid", "sender": sender.to_string() });
            for (name, value) in details.as_object().into_iter().flatten() {
                row[name] = value.clone();
            }
            row["payload"] = hex::encode(payload).into();
            return Ok(writeln!(io::stdout(), "{}", ascii_json(&row))?);
        }
        say(sender)?;
        for line in payload.split_inclusive(|&byte| byte == b'\n').filter(|_| self.out.is_none()) {
            let mut text = String::new();
            for chunk in line.strip_suffix(b"\n").unwrap_or(line).utf8_chunks() {
                write!(text, "{}{}", printable(chunk.valid()), chunk.invalid().escape_ascii())?;
            }
            writeln!(io::stdout(), "{text}")?;
        }
        Ok(())
    }
}

/// A scheme's error is the verdict on `message`. Any other ends the command.
pub(super) fn status_of(result: Result<()>, message: &Path, format: TextOrJson) -> Result<Status> {
    match result {
        Err(error) if let Some(refusal) = refusal_in(&error) => refuse(message, refusal, format),
        other => other.map(|()| Status::Passed),
    }
}
