//! Which key and payload length each CAN ID has: from a TOML file, and from a key for all others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use wayseal_capture::can::{format_id, parse_id};
use wayseal_capture::files;
use wayseal_pairing::can::payload_capacity;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::{CurveId, on_curve};

use crate::{Error, KeyFile, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    version: Option<u32>,
    #[serde(default)]
    id: BTreeMap<String, Section>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    /// The key's files without their endings, from this file's folder.
    key: PathBuf,
    length: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    /// An index into the keys.
    pub(crate) key: usize,
    pub(crate) length: Option<usize>,
    /// Whether the file names this ID.
    pub(crate) is_listed: bool,
}

/// The keys of a CAN network, and the IDs that each signs.
pub struct Config {
    /// The curve of all keys.
    pub curve: CurveId,
    /// Each with its real path, so that one key is loaded once.
    pub(super) keys: Vec<(PathBuf, KeyFile)>,
    rules: BTreeMap<u32, Rule>,
    others: Option<Rule>,
}

fn invalid<T>(reason: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(reason.into()))
}

impl Config {
    /// Reads a configuration `file`, and a `key` for every ID that it does not name. `kind` says
    /// whether the secret or the public keys are meant.
    pub fn read(file: Option<&Path>, key: Option<&Path>, kind: FileKind) -> Result<Self> {
        let mut config = Self {
            curve: CurveId::default(),
            keys: Vec::new(),
            rules: BTreeMap::new(),
            others: None,
        };
        if let Some(key) = key {
            let key = config.index_of(key, kind)?;
            config.others = Some(Rule { key, length: None, is_listed: false });
        }
        if let Some(file) = file {
            let text = files::text(file)?;
            config.add_file(file, &text, kind).map_err(|error| Error::in_file(file, error))?;
        }
        Ok(config)
    }

    fn index_of(&mut self, path: &Path, kind: FileKind) -> Result<usize> {
        let real = path.canonicalize().map_err(|error| Error::in_file(path, error))?;
        if let Some(index) = self.keys.iter().position(|(known, _)| *known == real) {
            return Ok(index);
        }
        let key = KeyFile::read(path, kind)?;
        if !self.keys.is_empty() && key.curve != self.curve {
            return invalid("all keys must be on one curve");
        }
        self.curve = key.curve;
        self.keys.push((real, key));
        Ok(self.keys.len() - 1)
    }

    fn add_file(&mut self, path: &Path, text: &str, kind: FileKind) -> Result<()> {
        let file: ConfigFile = files::from_toml(text)?;
        if !matches!(file.version, None | Some(1)) {
            return invalid("this release reads only version 1 of the format");
        } else if file.id.is_empty() {
            return invalid("it names no ID, such as [id.0x123]");
        }
        let ending = if kind.is_secret() { "key" } else { "pub" };
        for (written, Section { mut key, length }) in file.id {
            let Some(id) = parse_id(&written) else {
                return invalid(format!("[id.{written}] needs a CAN ID in hex"));
            };
            if key.extension().is_some_and(|it| it == "key" || it == "pub") {
                key.set_extension("");
            }
            let key =
                self.index_of(&path.with_file_name(key).with_added_extension(ending), kind)?;
            let limit = on_curve!(self.curve, C => payload_capacity::<C>());
            if length > Some(limit) {
                return invalid(format!(
                    "[id.{written}]: only {limit} bytes fit beside a signature"
                ));
            }
            if self.rules.insert(id, Rule { key, length, is_listed: true }).is_some() {
                return invalid(format!("the ID {} is there twice", format_id(id)));
            }
        }
        Ok(())
    }

    pub(super) fn rule(&self, id: u32) -> Option<Rule> {
        self.rules.get(&id).copied().or(self.others)
    }
}
