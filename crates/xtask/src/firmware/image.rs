//! Building an image, running it on an emulated board, and weighing its parts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cargo, cross, files_in, output};

const MANIFEST: &str = "--locked --manifest-path firmware/Cargo.toml";
const FOLDER: &str = "target/firmware";

pub(crate) struct Board {
    pub(crate) name: &'static str,
    machine: &'static str,
    pub(crate) target: &'static str,
}

pub(crate) const BOARDS: [Board; 3] = [
    Board { name: "cortex-m3", machine: "mps2-an385", target: "thumbv7m-none-eabi" },
    Board { name: "cortex-m4", machine: "mps2-an386", target: "thumbv7em-none-eabihf" },
    Board { name: "cortex-m7", machine: "mps2-an500", target: "thumbv7em-none-eabihf" },
];

impl Board {
    /// What the program prints. It must end with success.
    pub(crate) fn run(&self, program: &Path, provisioning: &[u8]) -> Result<String> {
        let data = program.with_extension("provisioning");
        fs::write(&data, provisioning)?;
        let mut qemu = Command::new("timeout");
        qemu.args(["600", "qemu-system-arm", "-M", self.machine]);
        qemu.args(
            "-display none -serial none -monitor none -icount shift=7,align=off,sleep=off"
                .split(' '),
        );
        qemu.args(["-semihosting-config", "enable=on,target=native", "-kernel"]).arg(program);
        if !provisioning.is_empty() {
            qemu.arg("-device").arg(format!("loader,file={},addr=0x200000", data.display()));
        }
        output(&mut qemu)
    }
}

/// A cargo command for `firmware/`.
pub(crate) fn firmware_cargo(target: &str, verb: &str, options: &str) -> Result<Command> {
    // With a folder of their own, the images for Linux can be built beside the others.
    let (profile, folder) =
        if target.starts_with("thumb") { ("release", "") } else { ("linux", "-linux") };
    let arguments = format!(
        "{verb} --quiet --profile {profile} {MANIFEST} --target-dir {FOLDER}{folder} {options}"
    );
    let mut command = cross::cargo_for(target, &arguments)?;
    command.env("MICRO_ECC_SOURCE", micro_ecc_source()?);
    Ok(command)
}

fn micro_ecc_source() -> Result<PathBuf> {
    let metadata = output(&mut cargo(&format!("metadata --format-version 1 {MANIFEST}")))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|it| it["name"] == "micro-ecc-sys")
        .and_then(|it| it["manifest_path"].as_str());
    Ok(Path::new(manifest.context("micro-ecc-sys is missing")?).with_file_name("micro-ecc"))
}

pub(super) struct Image {
    pub(super) program: PathBuf,
    /// All of its Rust code, before linking.
    object: PathBuf,
    target: &'static str,
}

impl Image {
    pub(super) fn build(target: &'static str, name: &str, features: &str) -> Result<Self> {
        let folder = std::path::absolute(FOLDER)?.join(target).join("release");
        let object = folder.join(format!("{name}-{features}.o").replace(',', "-"));
        let mut build =
            firmware_cargo(target, "rustc", &format!("--bin {name} --features={features}"))?;
        crate::run(build.args(["--", "--emit"]).arg(format!("obj={}", object.display())))?;
        Ok(Self { program: folder.join(name), object, target })
    }

    /// The flash of a program that holds one measured operation and nothing else.
    pub(super) fn flash_of(&self, operation: &str) -> Result<Option<u64>> {
        Ok(Some(sizes(&self.link_alone(operation)?)?.0).filter(|&flash| flash > 0))
    }

    /// Whether any code that a measured operation can reach has an instruction with a 64-bit product.
    pub(super) fn has_long_multiply(&self, operation: &str) -> Result<bool> {
        let listing = output(
            Command::new("arm-none-eabi-objdump").arg("-d").arg(self.link_alone(operation)?),
        )?;
        Ok(["\tumull", "\tumlal", "\tsmull", "\tsmlal"].iter().any(|it| listing.contains(it)))
    }

    fn link_alone(&self, operation: &str) -> Result<PathBuf> {
        // An image has one pairing curve, and the shared operations' sections do not name it.
        let shared = operation.trim_start_matches("bls12_381_").trim_start_matches("bn254_");
        let [script, alone] = ["ld", "elf"].map(|ending| self.program.with_extension(ending));
        fs::write(
            &script,
            format!(
                "SECTIONS {{
            .text : {{ KEEP(*(.text.measured.{operation} .text.measured.{shared})) *(.text .text.* .rodata .rodata.*) }}
            /DISCARD/ : {{ *(.ARM.ex* .vector_table*) }}
        }}"
            ),
        )?;
        let mut libraries = files_in(&cross::libraries(self.target)?, ".rlib")?;
        libraries.retain(|file| file.to_string_lossy().contains("compiler_builtins"));
        for package in files_in(&self.program.with_file_name("build"), "")? {
            libraries.extend(files_in(&package.join("out"), ".a").unwrap_or_default());
        }
        let mut link = Command::new("arm-none-eabi-ld");
        link.args(["--gc-sections", "--entry=0", "--defsym=__sheap=0", "-T"])
            .arg(script)
            .arg(&self.object);
        output(link.arg("--start-group").args(libraries).args(["--end-group", "-o"]).arg(&alone))?;
        Ok(alone)
    }
}

/// The bytes of flash, and of RAM without the stack.
pub(super) fn sizes(program: &Path) -> Result<(u64, u64)> {
    let table = output(Command::new("arm-none-eabi-size").arg(program))?;
    let numbers: Vec<u64> = table.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    let [text, data, bss] = numbers.first_chunk().context("no sizes")?;
    Ok((text + data, data + bss))
}
