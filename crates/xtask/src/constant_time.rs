//! Checks under valgrind that no branch or address depends on a secret.

use std::process::Command;

use anyhow::{Context, Result, ensure};

const FOUND_A_LEAK: i32 = 42;

pub(crate) fn check() -> Result<()> {
    crate::run(&mut crate::cargo("build --locked --release --package constant-time"))?;
    for (mode, expected) in
        [("all", 0), ("leak-by-branch", FOUND_A_LEAK), ("leak-by-address", FOUND_A_LEAK)]
    {
        let mut valgrind = Command::new("valgrind");
        valgrind.args([
            "--quiet",
            "--suppressions=crates/constant-time/allowed.supp",
            &format!("--error-exitcode={FOUND_A_LEAK}"),
        ]);
        let output =
            valgrind.args(["target/release/constant-time", mode]).output().context("valgrind")?;
        ensure!(
            output.status.code() == Some(expected),
            "{mode}: {}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        println!("constant time, {mode}: {}", if expected == 0 { "clean" } else { "caught" });
    }
    Ok(())
}
