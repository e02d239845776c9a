//! The policy file.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use serde::Deserialize;
use wayseal::{Policy, Repeat, Rule};

use crate::text::parse_psid;

const MAX_LEN: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyFile {
    version: Option<u32>,
    #[serde(default)]
    strict: bool,
    #[serde(default)]
    others: Changes,
    #[serde(default)]
    psid: BTreeMap<String, Changes>,
}

/// What a section leaves out keeps its default.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Changes {
    past: Option<SignedDuration>,
    future: Option<SignedDuration>,
    until_expiry: Option<bool>,
    repeat: Option<RepeatName>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RepeatName {
    Replay,
    Warning,
}

impl Changes {
    fn apply(&self, mut rule: Rule) -> Result<Rule> {
        let duration = |given: Option<SignedDuration>, default: Duration| {
            given.map_or(Ok(default), |given| {
                Duration::try_from(given).with_context(|| format!("{given:#} is negative"))
            })
        };
        rule.past = duration(self.past, rule.past)?;
        rule.future = duration(self.future, rule.future)?;
        rule.until_expiry = self.until_expiry.unwrap_or(rule.until_expiry);
        rule.repeat = match self.repeat {
            Some(RepeatName::Replay) => Repeat::Replay,
            Some(RepeatName::Warning) => Repeat::Warning,
            None => rule.repeat,
        };
        Ok(rule)
    }
}

pub(super) fn read(path: &Path) -> Result<Policy> {
    parse(&wayseal_capture::files::text(path)?).with_context(|| path.display().to_string())
}

fn parse(text: &str) -> Result<Policy> {
    ensure!(text.len() <= MAX_LEN, "a policy file may have at most {MAX_LEN} bytes");
    let file: PolicyFile = wayseal_capture::files::from_toml(text)?;
    ensure!(
        matches!(file.version, None | Some(1)),
        "this release reads only version 1 of the policy format"
    );

    let mut policy = Policy::default();
    policy.strict = file.strict;
    policy.others = file.others.apply(policy.others)?;
    for (key, changes) in &file.psid {
        let psid = parse_psid(key)
            .with_context(|| format!("[psid.{key}] needs a number, such as [psid.32]"))?;
        policy.set_rule(psid, changes.apply(policy.rule(psid))?)?;
    }
    Ok(policy)
}
