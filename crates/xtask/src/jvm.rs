//! Generates the Kotlin and Java bindings, and tests them against the command.

use std::fs;
use std::path::{Path, absolute};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use uniffi_bindgen::bindings::{GenerateOptions, TargetLanguage, generate};

use crate::{cargo, cross, maven, output, run, service};

const FOLDER: &str = "target/jvm";
const KOTLIN: &str = "2.4.21";
const JNA: &str = "5.19.1";
/// The files that the docs' examples and the checks start from.
const SETUP: &str = "set -e
wayseal pki init pki && wayseal pki provision pki --vehicle car
echo hello > payload && wayseal sign --wallet pki/wallets/car.wallet --out message.spdu payload
wayseal pki revoke pki --vehicle car
wayseal plate init registry
wayseal plate issue registry --plate 'DE:B-AB 12' --out a.key --epochs 2
wayseal plate issue registry --plate 'DE:M-XY 99' --out b.key --epochs 2
wayseal plate send --key a.key --to 'DE:M-XY 99' --out warning payload
wayseal group init oem && wayseal group join oem --member acme --out acme.key
echo firmware > image
wayseal update sign --key acme.key --group oem/group.pub --target brake --version 7 image
wayseal update sign --key acme.key --group oem/group.pub --target brake --version 6 --signature older.sig image
cp oem/group.pub group.pub && wayseal group revoke oem --member acme";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Build the native library with optimisation.
    #[arg(long)]
    release: bool,
    /// Only check that the library compiles for aarch64-linux-android. Nothing is linked.
    #[arg(long, conflicts_with = "release")]
    android: bool,
}

pub(crate) fn check(arguments: &Arguments) -> Result<()> {
    if arguments.android {
        return compile_for_android();
    }
    let command = absolute(service::wayseal(arguments.release)?)?;
    let binaries = command.parent().context("the command has no folder")?;
    if arguments.release {
        run(&mut cargo("build --quiet --locked --release --package wayseal-jvm"))?;
    }
    let class_path = build_jar(binaries)?;

    let scratch = tempfile::tempdir()?;
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH")?);
    let in_scratch = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(&scratch).env("PATH", &path).env("XDG_STATE_HOME", scratch.path());
        command
    };
    let page = fs::read_to_string("docs/android.md")?;
    let [kotlin, java] = ["Example.kt", "Example.java"].map(|it| scratch.path().join(it));
    fs::write(&kotlin, block(&page, "kotlin")?)?;
    fs::write(&java, block(&page, "java")?)?;
    let checks = Path::new("crates/wayseal-jvm/tests/Checks.kt");
    kotlinc(&[&kotlin, checks], &class_path, scratch.path())?;
    run(in_scratch("javac").args(["-Werror", "-cp", &class_path]).arg(java))?;

    // Each is fresh for 30 s only, so they are made last.
    output(in_scratch("sh").args(["-c", SETUP]))?;
    for class in ["ExampleKt", "Example", "ChecksKt"] {
        let mut java = in_scratch("java");
        java.arg(format!("-Djna.library.path={}", binaries.display()));
        let said = output(java.args(["-cp", &format!(".:{class_path}"), class]))?;
        let is_documented = class == "ChecksKt" || page.contains(&format!("```text\n{said}```"));
        ensure!(is_documented, "{class} printed what its page does not show:\n{said}");
        println!("{class}: passed");
    }
    println!("The bindings are {FOLDER}/wayseal.jar, and their source is in {FOLDER}/src.");
    Ok(())
}

fn block<'a>(page: &'a str, language: &str) -> Result<&'a str> {
    let (_, rest) =
        page.split_once(&format!("```{language}\n")).context("an example is missing")?;
    Ok(rest.split("```").next().unwrap_or(rest))
}

/// Returns the class path of a program that uses it.
fn build_jar(binaries: &Path) -> Result<String> {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    generate(GenerateOptions {
        languages: vec![TargetLanguage::Kotlin],
        source: binaries.join(format!("{DLL_PREFIX}wayseal_jvm{DLL_SUFFIX}")).try_into()?,
        out_dir: format!("{FOLDER}/src").into(),
        metadata_no_deps: true,
        ..GenerateOptions::default()
    })?;
    let runtime = format!("{FOLDER}/runtime-{KOTLIN}-{JNA}");
    let standard_library = ["org.jetbrains.kotlin", "kotlin-stdlib", KOTLIN];
    maven::fetch(&runtime, &[standard_library, ["net.java.dev.jna", "jna", JNA]])?;
    let jars = crate::files_in(&absolute(runtime)?, ".jar")?;
    let class_path: String = jars.iter().map(|it| format!("{}:", it.display())).collect();
    let jar = absolute(FOLDER)?.join("wayseal.jar");
    kotlinc(&[&Path::new(FOLDER).join("src")], class_path.trim_end_matches(':'), &jar)?;
    Ok(format!("{class_path}{}", jar.display()))
}

fn kotlinc(sources: &[&Path], class_path: &str, destination: &Path) -> Result<()> {
    let compiler = format!("{FOLDER}/compiler-{KOTLIN}");
    maven::fetch(&compiler, &[["org.jetbrains.kotlin", "kotlin-compiler", KOTLIN]])?;
    let mut java = Command::new("java");
    java.args(["-cp", &format!("{compiler}/*"), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"]);
    java.args(["-no-stdlib", "-no-reflect", "-Werror", "-cp", class_path, "-d"]);
    output(java.arg(destination).args(sources)).map(drop)
}

/// Without the NDK, the C of SQLite and blst is compiled against glibc's headers.
fn compile_for_android() -> Result<()> {
    run(&mut cross::cargo_for(cross::ANDROID, "build --locked --package wayseal-jvm")?)?;
    println!("The library compiles for {}. It was neither linked nor run.", cross::ANDROID);
    Ok(())
}
