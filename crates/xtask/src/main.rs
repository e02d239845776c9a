//! Developer commands: `cargo xtask --help`.

mod constant_time;
mod peers;
mod sample;
mod throughput;

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Check formatting, lints and documentation.
    Lint,
    /// Check under valgrind that no branch or address depends on a secret.
    ConstantTime,
    /// Time the library beside AWS-LC, OpenSSL and Intel's crypto_mb.
    Bench {
        /// The number of rounds, then words that pick contenders by name.
        arguments: Vec<String>,
    },
    /// Write the files in `samples/` again.
    Sample,
    /// Time `wayseal verify` beside `openssl speed`, and measure its memory.
    Throughput(throughput::Arguments),
}

fn main() -> Result<()> {
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    match Task::parse() {
        Task::Lint => lint(),
        Task::ConstantTime => constant_time::check(),
        Task::Bench { arguments } => peers::bench(&arguments),
        Task::Sample => sample::write(Path::new("samples")),
        Task::Throughput(arguments) => throughput::measure(&arguments),
    }
}

fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("check --locked --workspace"))?;
    run(&mut cargo("clippy --locked --workspace --all-targets -- --deny warnings"))?;
    for features in ["", "--features alloc"] {
        run(&mut cargo(&format!(
            "clippy --locked --package wayseal --no-default-features {features} -- --deny warnings"
        )))?;
    }
    run(&mut cargo("fmt --check --manifest-path bench/Cargo.toml"))?;
    run(&mut cargo(
        "clippy --locked --manifest-path bench/Cargo.toml --target-dir target -- --deny warnings",
    ))?;
    run(cargo("doc --locked --workspace --no-deps").env("RUSTDOCFLAGS", "--deny warnings"))
}

fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split_whitespace());
    command
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}
