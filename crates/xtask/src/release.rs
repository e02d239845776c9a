//! Checks that each way of shipping the command and the Python package works outside the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{cargo, files_in, output, run};

const SHIPPED: [&str; 18] = [
    "wayseal",
    "wayseal-borders",
    "wayseal-etsi",
    "wayseal-capture",
    "wayseal-cli",
    "wayseal-ec",
    "wayseal-enrol",
    "wayseal-kafka",
    "wayseal-pairing",
    "wayseal-payload",
    "wayseal-pki",
    "wayseal-report",
    "wayseal-schemes",
    "wayseal-service",
    "wayseal-sim",
    "wayseal-store",
    "wayseal-timing",
    "wayseal-verify",
];

const PYTHON_JOB: &str = "import wayseal
rows = wayseal.verify_file('traffic.pcap', trust=['root.oer'], certs=['ca.oer'])
assert [row.verdict for row in rows] == ['valid'] * 30";

/// An installation from git sees committed work only. The builds are unoptimised, to save time.
pub(crate) fn check() -> Result<()> {
    let outside = tempfile::tempdir()?;
    let target = std::path::absolute("target/release-check")?;
    let install = |name: &str, source: &[String]| -> Result<()> {
        let root = outside.path().join(name);
        let mut install = cargo("install --quiet --debug");
        run(install
            .args(source)
            .arg("--root")
            .arg(&root)
            .arg("--target-dir")
            .arg(&target)
            .current_dir(&outside))?;
        let mut verify = Command::new(root.join("bin/wayseal"));
        let summary = output(
            verify
                .args("verify --trust root.oer --certs ca.oer traffic.pcap".split(' '))
                .current_dir(&outside),
        )?;
        ensure!(summary.contains("Signatures:  30 valid"), "{name} gave:\n{summary}");
        println!("{name}: verifies the sample");
        Ok(())
    };
    for name in ["root.oer", "ca.oer", "traffic.pcap"] {
        fs::copy(Path::new("samples").join(name), outside.path().join(name))?;
    }
    let url = format!("--git=file://{}", std::env::current_dir()?.display());
    install("git", &["--locked".into(), url, "wayseal-cli".into()])?;

    let mut package = cargo("package --quiet --locked --no-verify --allow-dirty");
    run(package
        .args(SHIPPED.map(|name| format!("--package={name}")))
        .arg("--target-dir")
        .arg(&target))?;
    for archive in files_in(&target.join("package"), ".crate")? {
        run(Command::new("tar").arg("xf").arg(archive).current_dir(&outside))?;
    }
    // The crates are in no registry, so each is taken from its unpacked archive.
    let unpacked = |name: &str| {
        outside.path().join(format!("{name}-{}", env!("CARGO_PKG_VERSION"))).display().to_string()
    };
    let libraries = SHIPPED.iter().filter(|&&name| name != "wayseal-cli");
    let patches =
        libraries.map(|name| format!("--config=patch.crates-io.{name}.path={:?}", unpacked(name)));
    install(
        "package",
        &patches.chain([format!("--path={}", unpacked("wayseal-cli"))]).collect::<Vec<_>>(),
    )?;
    check_python(outside.path(), &target)
}

/// `outside` has the sample.
fn check_python(outside: &Path, target: &Path) -> Result<()> {
    let checkout = std::env::current_dir()?;
    let python = |environment: &str, arguments: &str| {
        let mut python = Command::new(outside.join(environment).join("bin/python"));
        python.args(arguments.split(' ')).current_dir(outside);
        python.env("CARGO_TARGET_DIR", target).env("MATURIN_PEP517_ARGS", "--profile dev");
        python
    };
    for environment in ["builder", "python-git", "python-package"] {
        run(Command::new("python3").args(["-m", "venv", environment]).current_dir(outside))?;
    }
    run(&mut python("builder", "-m pip install --quiet build"))?;
    output(python("builder", "-m build --sdist --outdir .").arg(&checkout))?;
    let archive = format!("wayseal-{}.tar.gz", env!("CARGO_PKG_VERSION"));
    let url = format!("git+file://{}", checkout.display());
    for (environment, source) in [("python-git", url), ("python-package", archive)] {
        run(python(environment, "-m pip install --quiet").arg(source))?;
        run(python(environment, "-c").arg(PYTHON_JOB))?;
        println!("{environment}: verifies the sample");
    }
    Ok(())
}
