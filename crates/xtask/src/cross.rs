//! Building for other processors.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cargo, output, run};

const SYSROOT: &str = "target/sysroot";

const ENGINE_AND_RECEIVER: &str =
    "--lib --test against_p256 --test batches --test secrets --test wycheproof --test receiver";

/// A Linux target, with Debian's name for its tools, and its emulator.
const ARM_LINUX: [(&str, &str, &str); 2] = [
    ("aarch64-unknown-linux-gnu", "aarch64-linux-gnu", "qemu-aarch64"),
    ("armv7-unknown-linux-gnueabihf", "arm-linux-gnueabihf", "qemu-arm"),
];

/// A cargo command for `target`, whose standard library is provided first.
pub(crate) fn cargo_for(target: &str, arguments: &str) -> Result<Command> {
    let mut command = cargo(arguments);
    command.args(["--target", target]);
    use_linux_tools(&mut command, target);
    let mut flags = Vec::new();
    if libraries(target)?.starts_with(std::path::absolute(SYSROOT)?) {
        flags.push(format!("--sysroot={}", std::path::absolute(SYSROOT)?.display()));
    }
    if target.starts_with("thumb") {
        // With their rounds in a loop, SHA-2 and AES save 31 KiB of flash.
        flags.push(r#"--cfg=aes_backend_soft="compact""#.into());
        flags.push(r#"--cfg=sha2_backend_soft="compact""#.into());
    }
    command.arg("--config").arg(format!("target.{target}.rustflags = {flags:?}"));
    Ok(command)
}

fn use_linux_tools(command: &mut Command, target: &str) {
    if let Some((_, tools, emulator)) = ARM_LINUX.iter().find(|it| it.0 == target) {
        let prefix = format!("CARGO_TARGET_{}", target.to_uppercase().replace('-', "_"));
        command.env(format!("{prefix}_LINKER"), format!("{tools}-gcc"));
        command.env(format!("{prefix}_RUNNER"), format!("{emulator} -L /usr/{tools}"));
    }
}

/// The folder of the target's standard library: from rustup, or else built from its source.
pub(crate) fn libraries(target: &str) -> Result<PathBuf> {
    let rustc = |arguments: &[&str]| output(Command::new("rustc").args(arguments));
    let installed = PathBuf::from(rustc(&["--print=target-libdir", "--target", target])?.trim());
    let built = std::path::absolute(SYSROOT)?.join("lib/rustlib").join(target).join("lib");
    let mut rustup = Command::new("rustup");
    rustup.args(["target", "add", target]).env("RUSTUP_MAX_RETRIES", "0");
    if installed.exists() || (!built.exists() && output(&mut rustup).is_ok()) {
        return Ok(installed);
    }
    if !built.exists() {
        let version = rustc(&["--version"])?;
        build_libraries(target, version.split(' ').nth(1).context("rustc has no version")?, &built)
            .with_context(|| {
                format!("`rustup target add {target}` failed, and so did building it")
            })?;
    }
    Ok(built)
}

fn build_libraries(target: &str, version: &str, folder: &Path) -> Result<()> {
    let sysroot = std::path::absolute(SYSROOT)?;
    let source = sysroot.join("lib/rustlib/src/rust/library");
    if !source.exists() {
        let create = format!("create -qy -c conda-forge --no-deps rust-src={version} -p");
        output(Command::new("micromamba").args(create.split(' ')).arg(&sysroot))?;
    }
    let mut flags = "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes --cap-lints=allow".to_owned();
    let (package, features) = if target.starts_with("thumb") {
        flags += " -Cpanic=abort";
        ("alloc", "compiler-builtins-mem")
    } else {
        // These only run tests.
        flags += " -Copt-level=1 -Cdebuginfo=0";
        ("sysroot", "backtrace,panic-unwind")
    };
    let mut build =
        cargo(&format!("build --quiet --release --target {target} --features {features}"));
    build.arg("--target-dir").arg(sysroot.join("build"));
    build.arg("--manifest-path").arg(source.join(package).join("Cargo.toml"));
    use_linux_tools(&mut build, target);
    run(build.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", flags).stdout(std::io::stderr()))?;
    fs::create_dir_all(folder)?;
    for file in crate::files_in(&sysroot.join("build").join(target).join("release/deps"), ".rlib")?
    {
        fs::copy(&file, folder.join(file.file_name().context("a library has no name")?))?;
    }
    Ok(())
}

/// Runs the tests of the libraries under qemu-user.
pub(crate) fn test_arm_linux(all: bool) -> Result<()> {
    for (target, ..) in ARM_LINUX {
        let tests = match (all, target.starts_with("aarch64")) {
            (false, _) => ENGINE_AND_RECEIVER,
            (true, true) => "--tests --package wayseal-pairing",
            // The boards run the pairing schemes on 32 bits.
            (true, false) => "--tests",
        };
        let test = format!("test --locked --package wayseal-ec --package wayseal {tests}");
        // These have little that depends on the processor, and take minutes when emulated.
        let slow = ["--", "--skip", "model::", "--skip", "threads::"];
        let skipped: &[&str] = if all { &[] } else { &slow };
        run(cargo_for(target, &test)?.args(skipped))?;
    }
    Ok(())
}
