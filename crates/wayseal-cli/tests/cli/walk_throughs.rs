//! Runs the `console` blocks of the docs. An expected line that ends in `…` is a prefix. A command
//! whose output shows `^C` keeps running during the next one, and is then interrupted.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::{Folder, repository};

fn check(command: &str, status: Option<i32>, out: &str, expected: &str) {
    let is_like = |(line, expected): (&str, &str)| {
        expected.strip_suffix('…').map_or(line == expected, |start| line.starts_with(start))
    };
    let is_expected = out.lines().count() == expected.lines().count()
        && out.lines().zip(expected.lines()).all(is_like);
    assert!(status == Some(0) && is_expected, "{command} gave {status:?}:\n{out}");
}

fn follow(page: &str) {
    let text = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
    assert!(!text.contains("```sh"), "{page} has an example that is not run");
    let folder = Folder::new();
    let run = |command: &str| folder.shell(&format!("exec 2>&1; {command}"));
    let blocks = text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
    let steps = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    let mut steps = steps.map(|step| step.split_once('\n').unwrap_or((step, ""))).peekable();
    assert!(steps.peek().is_some());
    while let Some((command, expected)) = steps.next() {
        let Some((before, after)) = expected.split_once("^C\n") else {
            let run = run(command);
            check(command, Some(run.status), &run.out, expected);
            continue;
        };
        let mut shell = folder.shell_command(&format!("exec {command} 2>&1"));
        let mut child = shell.stdout(Stdio::piped()).spawn().unwrap();
        let mut pipe = BufReader::new(child.stdout.take().unwrap());
        let mut out = String::new();
        before.lines().for_each(|_| _ = pipe.read_line(&mut out).unwrap());
        let (other, other_expected) = steps.next().unwrap();
        let meanwhile = run(other);
        run(&format!("kill -INT {}", child.id()));
        pipe.read_to_string(&mut out).unwrap();
        check(command, child.wait().unwrap().code(), &out, &[before, after].concat());
        check(other, Some(meanwhile.status), &meanwhile.out, other_expected);
    }
}

#[test]
fn first_capture() {
    follow("first-capture.md");
}

#[test]
fn command_line() {
    follow("command-line.md");
}

#[test]
fn credentials() {
    follow("pki.md");
}

#[test]
fn simulator() {
    follow("simulator.md");
}

#[test]
fn sending() {
    follow("sending.md");
}

#[test]
fn live() {
    follow("live.md");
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
