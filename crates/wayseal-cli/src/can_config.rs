//! Which key and payload length each CAN ID has: from `--config`, and from a key for all others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wayseal_capture::can::{format_id, parse_id};
use wayseal_pairing::can::payload_capacity;
use wayseal_pairing::file::Kind;
use wayseal_pairing::{CurveId, on_curve};

use crate::input;
use crate::key_file::KeyFile;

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
    /// The name that `can keygen --out` was given, from the file's folder.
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

pub(crate) struct Config {
    pub(crate) curve: CurveId,
    pub(crate) keys: Vec<(PathBuf, KeyFile)>,
    rules: BTreeMap<u32, Rule>,
    others: Option<Rule>,
}

impl Config {
    /// `kind` says whether the secret or the public keys are meant.
    pub(crate) fn read(file: Option<&Path>, key: Option<&Path>, kind: Kind) -> Result<Self> {
        let mut config = Self {
            curve: CurveId::default(),
            keys: Vec::new(),
            rules: BTreeMap::new(),
            others: None,
        };
        if let Some(key) = key {
            config.others =
                Some(Rule { key: config.index_of(key, kind)?, length: None, is_listed: false });
        }
        if let Some(file) = file {
            config
                .add_file(file, &input::text(file)?, kind)
                .with_context(|| file.display().to_string())?;
        }
        Ok(config)
    }

    fn index_of(&mut self, path: &Path, kind: Kind) -> Result<usize> {
        let real = path.canonicalize().with_context(|| path.display().to_string())?;
        if let Some(index) = self.keys.iter().position(|(known, _)| *known == real) {
            return Ok(index);
        }
        let key = KeyFile::read(path, kind)?;
        ensure!(self.keys.is_empty() || key.curve == self.curve, "all keys must be on one curve");
        self.curve = key.curve;
        self.keys.push((real, key));
        Ok(self.keys.len() - 1)
    }

    fn add_file(&mut self, path: &Path, text: &str, kind: Kind) -> Result<()> {
        let file: ConfigFile = wayseal_capture::files::from_toml(text)?;
        ensure!(
            matches!(file.version, None | Some(1)),
            "this release reads only version 1 of the format"
        );
        ensure!(!file.id.is_empty(), "it names no ID, such as [id.0x123]");
        for (written, Section { mut key, length }) in file.id {
            let id = parse_id(&written)
                .with_context(|| format!("[id.{written}] needs a CAN ID in hex"))?;
            if key.extension().is_some_and(|it| it == "key" || it == "pub") {
                key.set_extension("");
            }
            let key = path.with_file_name(key).with_added_extension(if kind.is_secret() {
                "key"
            } else {
                "pub"
            });
            let rule = Rule { key: self.index_of(&key, kind)?, length, is_listed: true };
            let limit = on_curve!(self.curve, C => payload_capacity::<C>());
            ensure!(
                length <= Some(limit),
                "[id.{written}]: only {limit} bytes fit beside a signature"
            );
            ensure!(
                self.rules.insert(id, rule).is_none(),
                "the ID {} is there twice",
                format_id(id)
            );
        }
        Ok(())
    }

    pub(crate) fn rule(&self, id: u32) -> Option<Rule> {
        self.rules.get(&id).copied().or(self.others)
    }
}
