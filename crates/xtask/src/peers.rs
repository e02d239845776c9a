//! Fetches Intel's crypto_mb, and runs `bench/`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

const PREFIX: &str = "target/peers";

pub(crate) fn bench(arguments: &[String]) -> Result<()> {
    let libraries = std::path::absolute(Path::new(PREFIX).join("lib"))?;
    let has_ifma =
        std::fs::read_to_string("/proc/cpuinfo").is_ok_and(|info| info.contains("avx512ifma"));
    if has_ifma && !libraries.join("libcrypto_mb.so").exists() {
        let install = "-m pip install --quiet --ignore-installed --no-deps ipp-crypto intel-cmplr-lib-rt --prefix";
        crate::run(Command::new("python3").args(install.split(' ')).arg(PREFIX))?;
    }
    let mut run = crate::cargo(
        "run --quiet --locked --release --manifest-path bench/Cargo.toml --target-dir target --",
    );
    crate::run(run.args(arguments).env("LD_LIBRARY_PATH", libraries))
}
