//! The `wayseal` binary, run as users run it.

mod bench;
mod can;
mod conformance;
mod copies;
mod credentials;
mod enrolment;
mod faults;
mod field_work;
mod files;
mod findings;
mod inspect;
#[cfg(feature = "kafka")]
mod kafka;
mod life_cycle;
mod live;
mod manuals;
mod metrics;
mod plates;
mod real_payloads;
mod reloading;
mod report;
mod revocation;
mod rings;
mod running;
mod signing;
mod stored;
mod trust_files;
mod updates;
mod verify;
mod walk_throughs;
mod wallets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn column(&self, field: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[field].as_str().unwrap().into()).collect()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    #[track_caller]
    fn assert(&self, status: i32, says: &str) {
        assert!(
            self.status == status && (self.out.contains(says) || self.err.contains(says)),
            "{}\n{}\n{}",
            self.status,
            self.out,
            self.err
        );
    }
}

/// The arguments are split at spaces.
fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wayseal"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command.env("XDG_STATE_HOME", folder.join("user-state"));
    command
}

fn run(folder: &Path, arguments: &str) -> Run {
    Run::of(&mut command(folder, arguments))
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scratch folder that starts with the sample files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in ["root.oer", "ca.oer", "traffic.pcap", "faults.pcap", "drive.pcap", "bus.dbc"] {
            folder.write(name, std::fs::read(repository().join("samples").join(name)).unwrap());
        }
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Run {
        run(self.path(), arguments)
    }

    /// Runs a command whose standard output is a pipe that nobody reads.
    fn run_unheard(&self, arguments: &str) -> Run {
        let (_, closed) = std::io::pipe().unwrap();
        Run::of(command(self.path(), arguments).stdout(closed))
    }

    /// Runs a shell's line, in which `wayseal` is the binary under test.
    fn shell(&self, line: &str) -> Run {
        Run::of(&mut self.shell_command(line))
    }

    fn shell_command(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_wayseal")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.path()).env("PATH", path);
        shell.env("HOME", self.path()).env("XDG_STATE_HOME", self.path().join("user-state"));
        shell
    }

    fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    fn mode(&self, name: &str) -> u32 {
        std::os::unix::fs::MetadataExt::mode(&self.path().join(name).metadata().unwrap()) & 0o777
    }

    /// Runs a command, and kills it after a while.
    fn interrupt(&self, arguments: &str, after: Duration) -> Vec<u8> {
        let out = tempfile::NamedTempFile::new().unwrap();
        let mut child =
            command(self.path(), arguments).stdout(out.reopen().unwrap()).spawn().unwrap();
        std::thread::sleep(after);
        child.kill().and(child.wait()).unwrap();
        std::fs::read(out.path()).unwrap()
    }

    /// `inspect` knows the file. If it is secret, only its owner can read it.
    #[track_caller]
    fn inspect(&self, name: &str, kind: &str, is_secret: bool) -> Value {
        assert!(!is_secret || self.mode(name) == 0o600, "{name}");
        let json = self.run(&format!("inspect --format json {name}")).json();
        assert_eq!(json["kind"], kind);
        json
    }

    /// `wayseal verify` with the sample's trust.
    fn verify(&self, arguments: &str) -> Run {
        self.run(&format!("verify --trust root.oer --certs ca.oer {arguments}"))
    }
}
