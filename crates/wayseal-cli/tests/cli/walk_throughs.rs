//! Runs the `console` blocks of the docs. An expected line that ends in `…` is a prefix.

use crate::{Folder, repository};

fn follow(page: &str) {
    let text = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let folder = Folder::new();
    let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!steps.is_empty());
    for step in steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let run = folder.shell(&format!("exec 2>&1; {command}"));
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
