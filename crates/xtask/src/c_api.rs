//! The C libraries: their header, their installation, and the C programs that test them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wayseal_pairing::{Bls12381, Bn254};

use crate::firmware::{image, provisioning};
use crate::{cargo, cross, output, run};

const CRATE: &str = "crates/wayseal-c";
const HEADER: &str = "crates/wayseal-c/include/wayseal.h";
const SONAME: &str = "libwayseal.so.0";
const WORK: &str = "target/c-test";

#[derive(clap::Args)]
pub(crate) struct Install {
    /// The folder that gets `include` and `lib`.
    #[arg(long)]
    prefix: PathBuf,
    /// A Rust target, such as thumbv7em-none-eabihf. Bare metal gets the static library alone.
    #[arg(long)]
    target: Option<String>,
    /// Features of `wayseal-c`. The default is every one on Linux, and P-256 alone on bare metal.
    #[arg(long)]
    features: Option<String>,
}

fn header() -> Result<Vec<u8>> {
    let config = cbindgen::Config::from_file(format!("{CRATE}/cbindgen.toml"))
        .map_err(anyhow::Error::msg)?;
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(format!("{CRATE}/src/lib.rs"))
        .generate()?
        .write(&mut header);
    Ok(header)
}

pub(crate) fn write_header() -> Result<()> {
    Ok(fs::write(HEADER, header()?)?)
}

pub(crate) fn install(
    Install { prefix, target, features }: &Install,
    called_from: &Path,
) -> Result<()> {
    let is_bare = target.as_ref().is_some_and(|target| target.contains("-none-"));
    let (profile, kinds) =
        if is_bare { ("c-small", "staticlib") } else { ("release", "staticlib,cdylib") };
    let mut arguments = format!(
        "rustc --locked --package wayseal-c --target-dir target --profile {profile} --crate-type {kinds}"
    );
    if is_bare || features.is_some() {
        arguments += &format!(
            " --no-default-features --features={}",
            features.as_deref().unwrap_or_default()
        );
    }
    let mut build =
        target.as_ref().map_or(Ok(cargo(&arguments)), |it| cross::cargo_for(it, &arguments))?;
    run(build.arg("--").args((!is_bare).then(|| format!("-Clink-arg=-Wl,-soname,{SONAME}"))))?;

    let built = Path::new("target").join(target.as_deref().unwrap_or_default()).join(profile);
    let put = |name: &str, content: &[u8]| {
        let path = called_from.join(prefix).join(name);
        // A new file, since a running program may have mapped the old one.
        fs::create_dir_all(path.with_file_name("")).and(fs::remove_file(&path).or(Ok(())))?;
        fs::write(&path, content).with_context(|| path.display().to_string())
    };
    put("include/wayseal.h", &fs::read(HEADER)?)?;
    put("lib/libwayseal.a", &fs::read(built.join("libwayseal_c.a"))?)?;
    if !is_bare {
        put(&format!("lib/{SONAME}"), &fs::read(built.join("libwayseal_c.so"))?)?;
        run(Command::new("ln")
            .args(["-sf", SONAME])
            .arg(called_from.join(prefix).join("lib/libwayseal.so")))?;
    }
    for (folder, name) in [
        ("pkgconfig", "wayseal.pc"),
        ("cmake/wayseal", "wayseal-config.cmake"),
        ("cmake/wayseal", "wayseal-config-version.cmake"),
    ] {
        let text = fs::read_to_string(format!("{CRATE}/packaging/{name}"))?
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
            .replace("@SYSTEM_LIBRARIES@", if is_bare { "" } else { "-lpthread -ldl -lm" });
        put(&format!("lib/{folder}/{name}"), text.as_bytes())?;
    }
    Ok(())
}

pub(crate) fn test() -> Result<()> {
    ensure!(fs::read(HEADER)? == header()?, "{HEADER} is out of date: run `cargo xtask c-header`");
    let work = std::path::absolute(WORK)?;
    test_on_host(&work)?;
    test_on_board(&work)
}

fn provisioning_for_c() -> Result<Vec<u8>> {
    let pairing = [provisioning::pairing::<Bls12381>()?, provisioning::pairing::<Bn254>()?];
    Ok(pairing.into_iter().chain([provisioning::station()]).flat_map(|it| it.0).collect())
}

fn test_on_host(work: &Path) -> Result<()> {
    let prefix = work.join("host");
    let build = work.join("build");
    install(&Install { prefix: prefix.clone(), target: None, features: None }, work)?;
    let valgrind = |program: PathBuf| {
        let mut command = Command::new("valgrind");
        command.args(["--quiet", "--error-exitcode=99", "--leak-check=full"]).arg(program);
        command
    };

    let mut cmake = Command::new("cmake");
    cmake
        .args(["-S", &format!("{CRATE}/examples"), "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror", "-B"])
        .arg(&build);
    output(cmake.env("CMAKE_PREFIX_PATH", &prefix))?;
    output(Command::new("cmake").arg("--build").arg(&build))?;
    run(&mut cargo("build --quiet --locked --workspace --all-targets"))?;
    // The command's verdicts on the samples are themselves tested.
    for (capture, status) in [("samples/traffic.pcap", 0), ("samples/faults.pcap", 1)] {
        let ours = valgrind(build.join("verify-capture"))
            .args(["samples/root.oer", "samples/ca.oer", capture])
            .output()?;
        ensure!(
            ours.status.code() == Some(status),
            "{capture}: {}",
            String::from_utf8_lossy(&ours.stderr)
        );
        let rows = Command::new("target/debug/wayseal")
            .args(
                "verify --format jsonl --trust samples/root.oer --certs samples/ca.oer".split(' '),
            )
            .arg(capture)
            .output()?;
        let rows =
            serde_json::Deserializer::from_slice(&rows.stdout).into_iter::<serde_json::Value>();
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let text = String::from_utf8(ours.stdout)?;
        let verdicts = text.lines().map(|line| line.split(' ').nth(1));
        ensure!(
            verdicts.eq(rows.iter().map(|row| row["verdict"].as_str())),
            "{capture} gave:\n{text}"
        );
    }

    let mut pkg_config = Command::new("pkg-config");
    pkg_config
        .args(["--cflags", "--libs", "wayseal"])
        .env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
    let flags = output(&mut pkg_config)?;
    let data = work.join("provisioning.bin");
    fs::write(&data, provisioning_for_c()?)?;
    output(Command::new("c++").args(["-fsyntax-only", "-Wall", "-Werror", "-xc++", HEADER]))?;
    output(
        compile("cc", &["host.c"]).args(flags.split_whitespace()).arg("-o").arg(work.join("api")),
    )?;
    run(valgrind(work.join("api")).arg(data).env("LD_LIBRARY_PATH", prefix.join("lib")))
}

fn test_on_board(work: &Path) -> Result<()> {
    let program = work.join("api.elf");
    let prefix = work.join("board");
    let board = &image::BOARDS[2];
    install(
        &Install {
            prefix: prefix.clone(),
            target: Some(board.target.into()),
            features: Some("pairing".into()),
        },
        work,
    )?;
    let mut gcc = compile("arm-none-eabi-gcc", &["board.c"]);
    gcc.args("-mcpu=cortex-m7 -mfloat-abi=hard -nostartfiles --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections,-z,noexecstack".split(' '));
    gcc.arg(format!("-T{CRATE}/tests/board.ld")).arg("-I").arg(prefix.join("include"));
    output(gcc.arg(prefix.join("lib/libwayseal.a")).arg("-o").arg(&program))?;
    board.run(&program, &provisioning_for_c()?).map(drop)
}

fn compile(compiler: &str, sources: &[&str]) -> Command {
    let mut command = Command::new(compiler);
    command.args("-std=c99 -pedantic -Wall -Wextra -Werror -g -O1".split(' '));
    command.args(
        ["pairing.c", "primitives.c", "provisioning.c", "station.c"]
            .iter()
            .chain(sources)
            .map(|name| format!("{CRATE}/tests/{name}")),
    );
    command
}
