//! Building for other processors.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cargo, output, run};

const SYSROOT: &str = "target/sysroot";
pub(crate) const ANDROID: &str = "aarch64-linux-android";

/// A Linux target under qemu-user.
pub(crate) struct Linux {
    pub(crate) name: &'static str,
    pub(crate) target: &'static str,
    /// Debian's name for its tools.
    tools: &'static str,
    emulator: &'static str,
}

pub(crate) const LINUX: [Linux; 4] = [
    Linux {
        name: "armv6",
        target: "arm-unknown-linux-gnueabi",
        tools: "arm-linux-gnueabi",
        emulator: "qemu-arm -cpu arm1176",
    },
    Linux {
        name: "armv7",
        target: "armv7-unknown-linux-gnueabihf",
        tools: "arm-linux-gnueabihf",
        emulator: "qemu-arm",
    },
    Linux {
        name: "aarch64",
        target: "aarch64-unknown-linux-gnu",
        tools: "aarch64-linux-gnu",
        emulator: "qemu-aarch64",
    },
    // It has 32 bits and no assembly, and is big-endian.
    Linux {
        name: "powerpc",
        target: "powerpc-unknown-linux-gnu",
        tools: "powerpc-linux-gnu",
        emulator: "qemu-ppc",
    },
];

impl Linux {
    /// The command line that runs a program.
    pub(crate) fn runner(&self) -> String {
        format!("{} -L /usr/{}", self.emulator, self.tools)
    }
}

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
    if let Some(linux) = LINUX.iter().find(|it| it.target == target) {
        let prefix = format!("CARGO_TARGET_{}", target.to_uppercase().replace('-', "_"));
        command.env(format!("{prefix}_LINKER"), format!("{}-gcc", linux.tools));
        command.env(format!("{prefix}_RUNNER"), linux.runner());
    } else if target == ANDROID {
        command.env("CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER", "true");
        command.env("CC_aarch64_linux_android", "aarch64-linux-gnu-gcc");
        command.env("AR_aarch64_linux_android", "aarch64-linux-gnu-ar");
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
        // These only run tests, and what is counted there hardly calls them.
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
