//! Tests and instruction counts for Linux on other processors, under qemu-user.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wayseal_pairing::{Bls12381, Bn254};

use crate::cross::{LINUX, Linux, cargo_for};
use crate::firmware::image::firmware_cargo;
use crate::firmware::provisioning::{self, Fields};
use crate::firmware::record::{self, Counts};
use crate::{output, run};

const RECORD: &str = "firmware/recorded-linux.json";
const ENGINE_AND_RECEIVER: &str =
    "--lib --test against_p256 --test batches --test secrets --test wycheproof --test receiver";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Which processors [default: all].
    #[arg(value_parser = LINUX.map(|it| it.name))]
    names: Vec<String>,
    /// Run the tests on each of them, with the codec's and the pairing schemes'. That is much slower.
    #[arg(long)]
    all: bool,
    /// Make these counts the recorded ones.
    #[arg(long)]
    record: bool,
}

pub(crate) fn check(arguments: &Arguments) -> Result<()> {
    let is_chosen = |it: &&Linux| {
        arguments.names.is_empty() || arguments.names.iter().any(|name| name == it.name)
    };
    let mut counts = BTreeMap::new();
    for linux in LINUX.iter().filter(is_chosen) {
        if linux.name != "powerpc" {
            counts.insert(linux.name.to_owned(), run_images(linux).context(linux.name)?);
        }
        // The tests take minutes to build. On 32-bit Arm the images check what differs: the assembly.
        if arguments.all || !linux.name.starts_with("armv") {
            run_tests(linux, arguments.all)?;
        }
    }
    record::check(RECORD, &counts, arguments.record)
}

fn run_tests(linux: &Linux, all: bool) -> Result<()> {
    let tests = if all { "--tests --package wayseal-pairing" } else { ENGINE_AND_RECEIVER };
    let test = format!("test --locked --package wayseal-ec --package wayseal {tests}");
    let mut command = cargo_for(linux.target, &test)?;
    command.arg("--");
    if !all {
        // These have little that depends on the processor, and take minutes when emulated.
        command.args(["--skip", "model::", "--skip", "threads::"]);
    }
    if linux.name == "powerpc" {
        // It compares with glibc's sine, which has an instruction that QEMU 7.2 refuses.
        command.args(["--skip", "they_agree_with_the_standard_library"]);
    }
    run(&mut command)
}

fn run_images(linux: &Linux) -> Result<Counts> {
    let mut images = vec![("wycheproof", "peers", provisioning::wycheproof())];
    // The other two have the same assembly, or none.
    if linux.name == "armv6" {
        images.push(("pairing", "pairing", provisioning::pairing::<Bls12381>()?));
        images.push(("pairing", "pairing,bn254", provisioning::pairing::<Bn254>()?));
    }
    for (name, features, Fields(fields)) in images {
        let program = build(linux, name, features)?;
        let data = program.with_extension("provisioning");
        fs::write(&data, fields)?;
        output(emulator(linux).arg(program).stdin(File::open(data)?))?;
    }
    let counts = count(linux, &build(linux, "operations", "peers")?)?;
    println!("{:42}instructions", linux.name);
    counts.iter().for_each(|(operation, count)| println!("  {operation:40}{count:12}"));
    Ok(counts)
}

fn build(linux: &Linux, name: &str, features: &str) -> Result<PathBuf> {
    run(&mut firmware_cargo(
        linux.target,
        "build",
        &format!("--bin {name} --features={features}"),
    )?)?;
    Ok(Path::new("target/firmware-linux").join(linux.target).join("linux").join(name))
}

fn emulator(linux: &Linux) -> Command {
    let runner = linux.runner();
    let mut words = runner.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// The emulator lists each block of instructions when it translates it, and names it each time it runs.
fn count(linux: &Linux, program: &Path) -> Result<Counts> {
    let mut emulator = emulator(linux);
    emulator.args(["-d", "in_asm,exec,nochain"]).arg(program);
    let mut child = emulator.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut lengths = HashMap::new();
    let mut listed = 0;
    let mut running = 0;
    let mut counts = Vec::new();
    for line in BufReader::new(child.stderr.take().context("no pipe")?).lines() {
        let line = line?;
        if line.starts_with("0x") {
            listed += 1;
        } else if let Some((block, symbol)) =
            line.strip_prefix("Trace").and_then(|it| it.split_once("] "))
        {
            if listed > 0 {
                lengths.insert(block.to_owned(), std::mem::take(&mut listed));
            }
            match symbol {
                "count_from_here" => running = 0,
                "count_to_here" if running > 0 => counts.push(std::mem::take(&mut running)),
                "count_to_here" => {}
                _ => running += lengths.get(block).context("a block was not listed")?,
            }
        }
    }
    let ended = child.wait_with_output()?;
    let said = String::from_utf8(ended.stdout)?;
    ensure!(ended.status.success() && said.lines().count() == counts.len(), "it printed:\n{said}");
    Ok(said.lines().filter_map(|it| it.split(' ').next()).map(Into::into).zip(counts).collect())
}
