//! Developer commands: `cargo xtask --help`.

mod borders;
mod c_api;
mod constant_time;
mod cross;
mod enrol;
mod firmware;
mod fuzz;
mod jvm;
mod kafka;
mod linux;
mod live;
mod maven;
mod peers;
mod release;
mod sample;
mod service;
mod soak;
mod throughput;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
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
    /// Test for ARMv6, ARMv7, aarch64 and PowerPC under qemu-user, and count instructions on Arm.
    ArmLinux(linux::Arguments),
    /// Run the firmware on QEMU's Cortex-M boards, and report instructions, flash and stack.
    Firmware(firmware::Arguments),
    /// Build the C libraries, and install them with the header and the pkg-config and CMake files.
    InstallC(c_api::Install),
    /// Write the C header again.
    CHeader,
    /// Build and run the C programs against the installed library, on the host and on a board.
    TestC,
    /// Generate the Kotlin and Java bindings, and test them on the JVM.
    Jvm(jvm::Arguments),
    /// Run the fuzz targets, two at a time. It needs cargo-fuzz.
    Fuzz(fuzz::Arguments),
    /// Send `wayseal verify` live traffic on loopback, and measure drops, latency and memory.
    Live(live::Arguments),
    /// Start a Kafka broker from Maven, and check verdicts while routers, verifiers and it are killed.
    Kafka(kafka::Arguments),
    /// Verify a simulated day, with new pseudonyms and hourly revocation lists, and check the memory.
    Soak(soak::Arguments),
    /// Have many devices enrol with `wayseal pki serve` at once, and measure how fast it issues.
    Enrol(enrol::Arguments),
    /// Install the command and the Python package from git and from packages, and verify the sample with each.
    CheckRelease,
    /// Write the table of countries and US states again.
    Borders {
        /// `countries-10m.json` of the npm package `world-atlas`.
        countries: PathBuf,
        /// `states-10m.json` of the npm package `us-atlas`.
        states: PathBuf,
    },
    /// Write the files in `samples/` again.
    Sample,
    /// Time `wayseal verify` beside `openssl speed`, and measure its memory.
    Throughput(throughput::Arguments),
}

fn main() -> Result<()> {
    let called_from = std::env::current_dir()?;
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    match Task::parse() {
        Task::Lint => lint(),
        Task::ConstantTime => constant_time::check(),
        Task::Bench { arguments } => peers::bench(&arguments),
        Task::ArmLinux(arguments) => linux::check(&arguments),
        Task::Firmware(arguments) => firmware::run(&arguments),
        Task::InstallC(arguments) => c_api::install(&arguments, &called_from),
        Task::CHeader => c_api::write_header(),
        Task::TestC => c_api::test(),
        Task::Jvm(arguments) => jvm::check(&arguments),
        Task::Fuzz(arguments) => fuzz::run(&arguments),
        Task::Live(arguments) => live::measure(&arguments),
        Task::Kafka(arguments) => kafka::run(&arguments),
        Task::Soak(arguments) => soak::run(&arguments),
        Task::Enrol(arguments) => enrol::measure(&arguments),
        Task::CheckRelease => release::check(),
        Task::Borders { countries, states } => {
            borders::write(&called_from.join(countries), &called_from.join(states))
        }
        Task::Sample => sample::write(Path::new("samples")),
        Task::Throughput(arguments) => throughput::measure(&arguments),
    }
}

fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    // No test is checked here. Naming the examples gives the dependencies the features that they
    // have in the next step, so that they are checked once.
    run(&mut cargo("check --locked --workspace --lib --bins --examples"))?;
    run(&mut cargo("clippy --locked --workspace --all-targets -- --deny warnings"))?;
    for features in ["", "--features alloc"] {
        run(&mut cargo(&format!(
            "clippy --locked --package wayseal --no-default-features {features} -- --deny warnings"
        )))?;
    }
    let without_kafka = "clippy --locked --package wayseal-cli --no-default-features";
    run(cargo(without_kafka).args(["--", "--deny", "warnings"]))?;
    for folder in ["bench", "firmware", "fuzz"] {
        run(&mut cargo(&format!("fmt --check --manifest-path {folder}/Cargo.toml")))?;
    }
    let board = &firmware::image::BOARDS[1];
    let deny = ["--", "--deny", "warnings"];
    // Only the pairing image brings the allocator symbol that its dependencies ask for.
    for images in ["--features peers", "--features pairing --bin pairing"] {
        run(firmware::image::firmware_cargo(board.target, "clippy", images)?.args(deny))?;
    }
    let library = "clippy --locked --package wayseal-c --no-default-features --features pairing";
    run(cross::cargo_for(board.target, library)?.args(deny))?;
    for folder in ["bench", "fuzz"] {
        let clippy =
            format!("clippy --locked --manifest-path {folder}/Cargo.toml --target-dir target");
        // Nothing is linked, so libFuzzer need not be compiled.
        run(cargo(&clippy).args(deny).env("CUSTOM_LIBFUZZER_PATH", "/dev/null"))?;
    }
    run(cargo("doc --locked --workspace --no-deps").env("RUSTDOCFLAGS", "--deny warnings"))
}

fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split_whitespace());
    command
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(
        command.status().with_context(|| format!("{command:?}"))?.success(),
        "{command:?} failed"
    );
    Ok(())
}

/// The standard output of a command that succeeds.
fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(output.status.success(), "{command:?} failed:\n{out}{errors}");
    Ok(out.into_owned())
}

fn files_in(folder: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().with_context(|| folder.display().to_string())? {
        files.push(entry?.path());
    }
    files.retain(|file| file.to_string_lossy().ends_with(ending));
    Ok(files)
}
