//! Instruction counts, held to those that were recorded.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};

const TOLERANCE_PERCENT: u64 = 3;

/// Each operation and its instructions.
pub(crate) type Counts = Vec<(String, u64)>;

/// With `replaces`, these processors' counts become the recorded ones.
pub(crate) fn check(path: &str, all: &BTreeMap<String, Counts>, replaces: bool) -> Result<()> {
    let mut recorded: BTreeMap<String, BTreeMap<String, u64>> =
        serde_json::from_slice(&fs::read(path)?)?;
    if replaces {
        recorded.extend(all.iter().map(|(name, it)| (name.clone(), it.iter().cloned().collect())));
        fs::write(path, serde_json::to_string_pretty(&recorded)? + "\n")?;
    }
    for (name, counts) in all {
        let recorded = recorded.get(name).filter(|it| it.len() == counts.len());
        for (operation, count) in counts {
            let recorded = recorded
                .and_then(|it| it.get(operation))
                .with_context(|| format!("{path} lists other operations for {name}"))?;
            ensure!(
                100 * count <= (100 + TOLERANCE_PERCENT) * recorded,
                "{name}: {operation} takes {count} instructions, over {TOLERANCE_PERCENT}% more than \
                 the recorded {recorded}; if that is meant, run again with --record"
            );
        }
    }
    Ok(())
}
