//! Runs the `console` blocks of the docs. An expected line that ends in `…` is a prefix.

use std::path::Path;
use std::process::Command;

use crate::{Run, repository};

fn follow(page: &str) {
    let (text, folder) = (
        std::fs::read_to_string(repository().join("docs").join(page)).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let binaries = Path::new(env!("CARGO_BIN_EXE_wayseal")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!steps.is_empty());
    for step in steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = Command::new("sh");
        let run = Run::of(
            shell
                .arg("-c")
                .arg(format!("exec 2>&1; {command}"))
                .env("PATH", &path)
                .current_dir(&folder),
        );
        let is_like = |(line, expected): (&str, &str)| {
            expected.strip_suffix('…').map_or(line == expected, |start| line.starts_with(start))
        };
        let is_expected = run.out.lines().count() == expected.lines().count()
            && run.out.lines().zip(expected.lines()).all(is_like);
        assert!(run.status == 0 && is_expected, "{command} gave {}:\n{}", run.status, run.out);
    }
}

#[test]
fn can() {
    follow("can.md");
}

#[test]
fn plates() {
    follow("plates.md");
}

#[test]
fn updates() {
    follow("updates.md");
}

#[test]
fn rings() {
    follow("rings.md");
}
