//! Programs that run in the background, and what can be seen of them from outside.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::cargo;

const PATIENCE: Duration = Duration::from_secs(180);
/// The unit of processor time in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

/// Builds the command, and returns its path. Without optimisation, it shares the tests' build.
pub(crate) fn wayseal(is_optimised: bool) -> Result<&'static str> {
    let (options, path) = match is_optimised {
        true => ("--release", "target/release/wayseal"),
        false => ("--workspace --all-targets", "target/debug/wayseal"),
    };
    crate::run(&mut cargo(&format!("build --quiet --locked {options}"))).map(|()| path)
}

pub(crate) fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !holds()? {
        ensure!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

/// A process that is killed when it is dropped.
pub(crate) struct Process {
    command: Command,
    pub(crate) child: Child,
    log: PathBuf,
}

impl Process {
    /// What it prints goes to `log`.
    pub(crate) fn start(mut command: Command, log: &Path) -> Result<Self> {
        let file = File::create(log)?;
        command.stdout(file.try_clone()?).stderr(file);
        let child = command.spawn().with_context(|| format!("{command:?}"))?;
        Ok(Self { command, child, log: log.into() })
    }

    /// With SIGKILL, which lets it finish nothing.
    pub(crate) fn kill(&mut self) -> Result<()> {
        self.check_running()?;
        Ok(self.child.kill().and(self.child.wait()).map(drop)?)
    }

    pub(crate) fn start_again(&mut self) -> Result<()> {
        self.child = self.command.spawn()?;
        Ok(())
    }

    pub(crate) fn check_running(&mut self) -> Result<()> {
        ensure!(
            self.child.try_wait()?.is_none(),
            "{:?} has ended:\n{}",
            self.command,
            self.said()?
        );
        Ok(())
    }

    pub(crate) fn said(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.log)?)
    }

    /// Of all its threads, in the program and in the kernel.
    pub(crate) fn processor_seconds(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let ticks = status.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
        Ok(ticks.map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
    }

    pub(crate) fn resident_mib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:")).context("no VmRSS")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and(self.child.wait());
    }
}

/// `wayseal` with `--metrics`.
pub(crate) struct Service {
    pub(crate) process: Process,
    address: SocketAddr,
}

impl Service {
    pub(crate) fn start(wayseal: &str, arguments: &str, log: &Path) -> Result<Self> {
        let address = free_address()?;
        let mut command = Command::new(wayseal);
        command.args(arguments.split_whitespace()).args(["--metrics", &address.to_string()]);
        command.stdin(std::process::Stdio::piped());
        Ok(Self { process: Process::start(command, log)?, address })
    }

    /// The sum of the figures whose lines start so. It is 0 until the page is served.
    pub(crate) fn figure(&mut self, start: &str) -> Result<f64> {
        self.process.check_running()?;
        let Ok(mut stream) = TcpStream::connect(self.address) else { return Ok(0.0) };
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n")?;
        let page = io::read_to_string(stream)?;
        let values =
            page.lines().filter(|it| it.starts_with(start)).filter_map(|it| it.rsplit(' ').next());
        Ok(values.map(str::parse::<f64>).sum::<Result<_, _>>()?)
    }

    pub(crate) fn wait_for(&mut self, start: &str, at_least: usize) -> Result<()> {
        wait_until(&format!("{start} is {at_least}"), || Ok(self.figure(start)? >= at_least as f64))
    }
}
